// The files that a trace's frames lie in: in installed packages, which they open, or in this tree's own
// dependencies, if the trace comes from another machine.

package main

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// installedPackage matches the start of a path, up to a package in one of these stores.
var installedPackage = regexp.MustCompile(`^.*/` + anyOf(`
	(site|dist)-packages/[^/]+               # site-packages/six.py
	node_modules/(@[^/]+/)?[^/.@][^/]*       # node_modules/@nestjs/core
	[^/]+@v\d+\.\d+[^/]*                     # go/pkg/mod/example.com/mux@v1.2.0
	registry/src/[^/]+/[^/]+                 # .cargo/registry/src/index/serde-1.0.1
	gems/[^/]+-(\d+\.[^/]+|[0-9a-f]{12})     # gems/rack-3.1.0
`) + `(/|$)`)

// packageOf returns the innermost installed package that an absolute path lies in, or "".
func packageOf(file string) string { return strings.TrimSuffix(installedPackage.FindString(file), "/") }

// addPackages opens the installed packages that frames lie in. A link in the repository opens nothing.
func (r *repo) addPackages(frames []string) {
	for _, frame := range frames {
		if strings.HasPrefix(frame, "../") { // as a map has it
			frame = r.absolute(frame)
		}
		if !path.IsAbs(frame) {
			continue
		}
		real := realPath(frame)
		pkg := packageOf(real)
		if pkg == "" || isFolder(real) || slices.Contains(r.packages, pkg) {
			continue
		}
		isBehindLink := r.isReachedThroughFolders(frame) && !withinAny(real, r.folders)
		if !isBehindLink {
			r.packages = append(r.packages, pkg)
		}
	}
}

// isReachedThroughFolders reports whether an absolute path leads into the folders, if only to leave by a symlink.
func (r *repo) isReachedThroughFolders(path string) bool {
	for ; len(path) > 1; path = path[:max(strings.LastIndexByte(path, '/'), 0)] {
		if withinAny(realPath(path), r.folders) {
			return true
		}
	}
	return false
}

// A frameReport has what the user should know of the frames that could not be read as they were written.
type frameReport struct {
	installed []string // the dependencies here that stand in for another machine's
	ignored   []string // the folders or files that git ignores, as absolute paths
	absent    []string // the frames in packages that are nowhere to be read
}

// findFrames notes in the tree which of its dependencies' files stand in for another machine's.
func (r scannedRepo) findFrames(frames []string) (report frameReport) {
	for _, frame := range frames {
		written := strings.ReplaceAll(frame, `\`, "/")
		if _, _, err := r.resolve(written); err == nil {
			continue
		}
		name, err := r.findByEnding(written)
		isInPackage := packageOf("/"+written) != ""
		if isInPackage && !withinAny(name, r.tree.dependencies) {
			name = cmp.Or(r.findInstalled(written), name)
		}
		switch {
		case withinAny(name, r.tree.dependencies):
			r.tree.localFrames[frame] = name
			r.tree.packageFiles = append(r.tree.packageFiles, name)
			report.installed = append(report.installed, cmp.Or(packageOf("./"+name), path.Dir(name)))
		case isInPackage && err != nil:
			report.absent = append(report.absent, frame)
		case err == errIgnored:
			report.ignored = append(report.ignored, r.outermostHidden(name))
		}
	}
	return report
}

// findByEnding returns the file that a path is, or that has its longest ending; and why that is hidden, if it is.
// A file's name alone is not enough.
func (r scannedRepo) findByEnding(written string) (name string, err error) {
	candidates := []string{r.absolute(written)}
	for _, ending := range pathEndings(written) {
		if strings.Contains(ending, "/") {
			candidates = append(candidates, r.absolute(ending))
		}
	}
	for _, candidate := range candidates {
		if real := realPath(candidate); withinAny(real, r.readable()) && !isFolder(real) {
			return r.nameOf(real), r.whyHidden(real)
		}
	}
	return "", errMissing
}

// storeLayouts are the ways from a folder of dependencies to its packages.
var storeLayouts = []string{".", "site-packages", "*/site-packages", ".pnpm/*/node_modules", "ruby/*/gems", "*/ruby/*/gems"}

var (
	pathInStore = regexp.MustCompile(`^.*(?:-packages|node_modules|gems)/(.*)`)
	gemVersion  = regexp.MustCompile(`^([^/]+)-\d+\.[^/]+/`)
)

// findInstalled returns a package's file among the tree's dependencies, whatever its version; or "".
func (r scannedRepo) findInstalled(written string) string {
	match := pathInStore.FindStringSubmatch(written)
	if match == nil {
		return ""
	}
	file := gemVersion.ReplaceAllString(literalPattern(match[1]), "$1-[0-9]*/")
	for _, dir := range r.tree.dependencies {
		for _, layout := range storeLayouts {
			found, _ := filepath.Glob(filepath.Join(literalPattern(r.root+"/"+dir), layout, file))
			for _, candidate := range found {
				if _, name, err := r.resolve(candidate); err == nil {
					return name
				}
			}
		}
	}
	return ""
}

// outermostHidden returns the hidden folder that a hidden file is in, or else the file.
func (r scannedRepo) outermostHidden(name string) string {
	for dir := r.absolute(name); dir != "/"; dir = path.Dir(dir) {
		if r.tree.hidden[dir] != nil {
			return dir
		}
	}
	return r.absolute(name)
}

// pathEndings returns a path with no slash at its start, and then each shorter ending of whole names.
func pathEndings(file string) (endings []string) {
	for file = strings.TrimLeft(file, "/"); ; _, file, _ = strings.Cut(file, "/") {
		endings = append(endings, file)
		if !strings.Contains(file, "/") {
			return endings
		}
	}
}
