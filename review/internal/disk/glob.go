package disk

import (
	"io/fs"
	"path"
	"strings"
)

// maxMatches bounds what one pattern may stand for.
const maxMatches = 5000

// Match reports whether a pattern could match one file name. It errs towards yes, because shells
// and programs differ on letter case and on what brackets mean.
func Match(pattern, name string, hidden bool) bool {
	if !hidden && strings.HasPrefix(name, ".") && !strings.HasPrefix(pattern, ".") && !strings.HasPrefix(pattern, "[") {
		return false
	}
	if open := strings.IndexAny(pattern, `[\`); open >= 0 {
		end := strings.LastIndexAny(pattern, `[]\`)
		pattern = pattern[:open] + "*" + pattern[end+1:]
	}
	matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(name))
	return matched
}

// Glob returns at least the paths below base that a pattern matches. "**" is any number of
// directories. With follows, a link to a directory on the way makes the matches unknown.
func (d *Disk) Glob(base, pattern string, hidden, follows bool) (matches []string, known bool) {
	matches, known = []string{strings.TrimSuffix(base, "/")}, true
	parts := strings.Split(strings.TrimPrefix(pattern, "/"), "/")
	for i := 0; i < len(parts); i++ {
		part, deep := parts[i], parts[i] == "**"
		if deep && i+1 < len(parts) && parts[i+1] != "" {
			i++
			part = parts[i]
		}
		var next []string
		for _, dir := range matches {
			if !deep && !strings.ContainsAny(part, "*?[") {
				next = append(next, dir+"/"+part)
				continue
			}
			// In older shells ".*" matches the parent directory too.
			if !hidden && part[0] == '.' && Match(part, "..", true) {
				next = append(next, dir+"/..")
			}
			complete := d.Walk(dir+"/", func(name string, entry fs.DirEntry) bool {
				if deep && follows && entry.Type()&fs.ModeSymlink != 0 {
					through, _ := d.Stat(name + "/.")
					known = known && through == nil
				}
				if Match(part, entry.Name(), hidden) {
					next = append(next, name)
				}
				return deep && len(next) <= maxMatches
			})
			known = known && complete
		}
		matches = next
		if len(matches) > maxMatches {
			return nil, false
		}
	}
	return matches, known
}
