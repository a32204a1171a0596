// Package build says which build of brainmod is running.
package build

import (
	"cmp"
	"fmt"
	"os"
	"runtime/debug"

	"golang.org/x/mod/semver"
)

// version is set by the release script.
var version string

// Version is a release such as v1.2.0, the module version that Go stamped, or "dev".
func Version() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok && semver.IsValid(info.Main.Version) {
		return info.Main.Version
	}
	return cmp.Or(version, "dev")
}

// Stamp is the version and the age of the executable, for Newer.
func Stamp() string {
	var built int64
	if path, err := os.Executable(); err == nil {
		if info, err := os.Stat(path); err == nil {
			built = info.ModTime().UnixMilli()
		}
	}
	return fmt.Sprintf("%s %d", Version(), built)
}

// Newer reports whether stamp a is strictly newer than b: by version where
// that tells them apart, and otherwise by the age of the executable.
func Newer(a, b string) bool {
	var versionA, versionB string
	var builtA, builtB int64
	if _, err := fmt.Sscan(a+" "+b, &versionA, &builtA, &versionB, &builtB); err != nil {
		return false
	}
	if order := semver.Compare(versionA, versionB); order != 0 && semver.IsValid(versionA) && semver.IsValid(versionB) {
		return order > 0
	}
	return builtA > builtB
}
