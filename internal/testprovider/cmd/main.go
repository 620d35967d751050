// Command cmd is every test provider: the name of the executable says which.
package main

import (
	"cmp"
	"log"
	"os"
	"path/filepath"
	"strings"

	"plumb/internal/testprovider"
	"plumb/internal/testprovider/framework"
)

func main() {
	if err := serve(strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")); err != nil {
		log.Fatal(err)
	}
}

func serve(program string) error {
	cloud := testprovider.Cloud(cmp.Or(os.Getenv("FAKE_CLOUD"), "cloud"))
	switch program {
	case "terraform-provider-framework":
		return framework.Serve()
	case "terraform-provider-fake6":
		return testprovider.Serve6(cloud)
	default:
		return testprovider.Serve5(cloud)
	}
}
