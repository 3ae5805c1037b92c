package program

import (
	"path"
	"slices"
	"strings"

	"assent/review/internal/files"
	"assent/review/internal/finding"
	"assent/review/internal/word"
	"assent/review/script"
)

// unshadowed checks that Python gets its installed modules, not files of the working directory.
// Even a script that names no module can load one, for a codec or a traceback.
func (c *Call) unshadowed(understood bool, modules ...string) {
	name, sure := c.Files.Holds(func(name string) bool {
		stem, extension, _ := strings.Cut(name, ".")
		isModule := extension == "" || extension == "py" || extension == "pyc" || strings.HasSuffix(name, ".so")
		imported := isModule && slices.ContainsFunc(modules, func(module string) bool { return strings.EqualFold(stem, module) })
		return (imported || script.ShadowsPython(name)) && (extension != "" || c.isPackage(name))
	})
	switch {
	case name != "" && !script.ShadowsPython(name) && !understood:
		// The script names this module openly, so a model may judge it, as it may judge a run of the project's tests.
		c.say(finding.Changes, "Runs the project's own %s, whose code was not read.", files.Shown(name))
	case name != "":
		c.say(finding.NeedsPerson, "Python could load %s from this directory in place of an installed module.", files.Shown(name))
	case !sure && len(modules) > 0:
		c.unknown("Python imports modules from a directory that could not be checked.")
	}
}

// isPackage reports whether a directory here would be imported before an installed module of its name.
func (c *Call) isPackage(dir string) bool {
	inside, _ := c.Files.Enter(word.Word{Text: dir}, true)
	name, sure := inside.Holds(func(name string) bool { return strings.HasPrefix(name, "__init__.") })
	return name != "" || !sure
}

// isVirtualPython reports whether w is the interpreter of a virtual environment: a link out of it to an installed Python.
func (c *Call) isVirtualPython(w word.Word) bool {
	if !strings.HasPrefix(path.Base(w.Text), "python") {
		return false
	}
	bin, _ := c.Files.Enter(w.With(path.Dir(w.Text)), true)
	dir, sure := bin.Here()
	if !sure {
		return false
	}
	marker, _ := c.Files.Disk.Stat(path.Dir(dir) + "/pyvenv.cfg")
	installed, _ := c.Files.Disk.Resolve(dir+"/"+path.Base(w.Text), true)
	return marker != nil && strings.HasPrefix(path.Base(installed), "python") && !strings.HasPrefix(installed, path.Dir(path.Dir(dir))+"/")
}
