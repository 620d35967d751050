package testprovider

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"

	"plumb/internal/addr"
	"plumb/internal/testenv"
)

// Version is that of every installed provider.
const Version = "1.0.0"

// Install builds the providers and adds them to a filesystem mirror in the
// unpacked layout, under both default hosts. It takes a few seconds, so call
// it once for each test binary.
func Install(mirror string) error {
	mirror, err := filepath.Abs(mirror)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(mirror, 0o755); err != nil {
		return err
	}
	built, err := testenv.Build("plumb/internal/testprovider/cmd", mirror)
	if err != nil {
		return err
	}
	for _, host := range []string{addr.TerraformHost, addr.OpenTofuHost} {
		for _, name := range []string{"fake", "fake6", "framework"} {
			dir := filepath.Join(mirror, host, namespace, name, Version, runtime.GOOS+"_"+runtime.GOARCH)
			link := filepath.Join(dir, "terraform-provider-"+name+filepath.Ext(built))
			err = errors.Join(err, os.RemoveAll(dir), os.MkdirAll(dir, 0o755), os.Link(built, link))
		}
	}
	return errors.Join(err, os.Remove(built))
}
