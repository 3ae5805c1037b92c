package files

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"assent/review/internal/word"
)

var (
	// toolDirs belong to one tool, which makes them again. Where git does not ignore one, the file
	// named here, relative to it, must show that the tool made it.
	toolDirs = map[string]string{
		"node_modules": "../package.json", ".venv": "pyvenv.cfg", "venv": "pyvenv.cfg", ".pytest_cache": "CACHEDIR.TAG",
		".mypy_cache": "CACHEDIR.TAG", ".ruff_cache": "CACHEDIR.TAG", ".tox": "../tox.ini", ".nox": "../noxfile.py",
		".next": "../package.json", ".nuxt": "../package.json", ".svelte-kit": "../package.json", ".turbo": "../package.json",
		".parcel-cache": "../package.json", ".angular": "../angular.json", ".gradle": "../build.gradle",
		".dart_tool": "../pubspec.yaml", "target": "CACHEDIR.TAG",
	}
	// outputDirs usually hold build output, but anyone may keep anything under such a name: git must
	// ignore them, and they must hold nothing precious.
	outputDirs = word.NewSet(`build dist out target obj _build _site coverage htmlcov .nyc_output .cache .eggs .hypothesis .vite .output
		cmake-build-debug cmake-build-release storybook-static playwright-report test-results __pycache__`)
	// outputFiles must be ignored by git.
	outputFiles = word.NewSet(`.o .obj .class .pyc .pyo .tsbuildinfo .coverage .eslintcache .DS_Store`)
	// preciousFiles are made by people or by long work, and by no build.
	preciousFiles = word.NewSet(`.git .db .sqlite .sqlite3 .sql .dump .bak .doc .docx .xls .xlsx .pptx .odt .psd .ipynb .ckpt .pt .safetensors .csv .parquet`)
)

func outputDir(name string) bool {
	return toolDirs[name] != "" || outputDirs[name] || strings.HasSuffix(name, ".egg-info")
}

// hasOutputName reports whether a path looks like build output by its last two names.
func hasOutputName(name string) bool {
	return outputDir(path.Base(name)) || outputDir(path.Base(path.Dir(name))) || outputFiles[path.Ext(name)]
}

// isOutput reports whether the facts show that a resolved path which exists can be rebuilt.
func (v View) isOutput(name string) bool {
	if v.isBytecode(name) {
		return true
	}
	if !v.inProject(name) {
		return false
	}
	root := v.Disk.RepoRoot(path.Dir(name))
	if v.isVital(root) {
		// A repository of dotfiles ignores nearly all of a home.
		root = ""
	}
	if root != "" && outputFiles[path.Ext(name)] {
		info, _ := v.Disk.Stat(name)
		if ignored, _, _ := v.Disk.Ignored(root, name); ignored && info != nil && info.Mode().IsRegular() {
			return true
		}
	}
	for dir := name; dir != root && dir != "/"; dir = path.Dir(dir) {
		if !outputDir(path.Base(dir)) {
			continue
		}
		if _, seen := v.rebuildable[dir]; !seen {
			v.rebuildable[dir] = v.canRebuild(root, dir)
		}
		return v.rebuildable[dir] && (dir == name || toolDirs[path.Base(dir)] == "" || v.nothingPrecious(name, false))
	}
	return false
}

// isBytecode reports whether name is Python's cache, or a file of it. There are too many to ask git about each.
func (v View) isBytecode(name string) bool {
	compiled := func(name string, mode fs.FileMode) bool { return mode.IsRegular() && path.Ext(name) == ".pyc" }
	info, _ := v.Disk.Stat(name)
	if info == nil || !info.IsDir() {
		return info != nil && path.Base(path.Dir(name)) == "__pycache__" && compiled(name, info.Mode())
	}
	if path.Base(name) != "__pycache__" {
		return false
	}
	entries, known := v.Disk.List(name)
	return known && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !compiled(e.Name(), e.Type()) })
}

func (v View) canRebuild(root, dir string) bool {
	if info, _ := v.Disk.Stat(dir); info == nil || !info.IsDir() {
		return false
	}
	ignored := false
	if root != "" {
		var tracked, known bool
		ignored, tracked, known = v.Disk.Ignored(root, dir)
		if tracked || !known {
			return false
		}
	}
	base := path.Base(dir)
	marked := false
	if marker := toolDirs[base]; marker != "" {
		info, _ := v.Disk.Stat(dir + "/" + marker)
		marked = info != nil
	}
	if toolsOwn := marked || toolDirs[base] != "" && !outputDirs[base]; toolsOwn {
		return (ignored || marked) && v.nothingPrecious(dir, false)
	}
	return ignored && v.nothingPrecious(dir, true)
}

// nothingPrecious looks through dir. A tool's own directory is too large to search, so there only the top counts.
func (v View) nothingPrecious(dir string, deep bool) bool {
	clean := true
	complete := v.Disk.Walk(dir, func(_ string, entry fs.DirEntry) bool {
		name := strings.ToLower(entry.Name())
		if name == ".git" || !entry.IsDir() && (preciousFiles[path.Ext(name)] || secretBase(name)) {
			clean = false
		}
		return clean && deep && name != "node_modules"
	})
	return clean && complete
}
