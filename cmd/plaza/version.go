package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// release is set by the linker in `make dist`.
var release string

type versionCommand struct{}

func (versionCommand) Run() error {
	var stamped string // by the go command, from the tag or commit that it built
	if build, ok := debug.ReadBuildInfo(); ok {
		stamped = build.Main.Version
	}
	_, err := fmt.Printf("plaza %s %s %s/%s\n", cmp.Or(release, stamped, "(devel)"), runtime.Version(),
		runtime.GOOS, runtime.GOARCH)
	return err
}
