package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"plumb/internal/addr"
)

// nowhere is a loopback address on which nothing can listen.
const nowhere = "http://127.0.0.1:0"

// inherited is all that a tool sees of the user's environment.
var inherited = []string{"PATH", "TMPDIR", "TMP", "TEMP", "SYSTEMROOT", "PATHEXT", "PEERS_MIRROR", "GOCOVERDIR"}

// Environ returns an environment whose home and caches are under home, in
// which plugins come from mirrors and $PEERS_MIRROR alone and nothing leaves
// the machine. Append to it to override a variable: the last value wins.
func Environ(home string, mirrors ...string) ([]string, error) {
	config := filepath.Join(home, "cli.tfrc")
	if err := WriteFiles(home, map[string]string{"cli.tfrc": cliConfig(home, mirrors)}); err != nil {
		return nil, err
	}
	cache := CacheDir(home)
	env := []string{
		"HOME=" + home, "USERPROFILE=" + home, "APPDATA=" + home,
		"XDG_CACHE_HOME=" + cache, "LOCALAPPDATA=" + cache,
		"TF_CLI_CONFIG_FILE=" + config, "CHECKPOINT_DISABLE=1",
		// Clients bypass a proxy for loopback, so this stops all else.
		"HTTP_PROXY=" + nowhere, "HTTPS_PROXY=" + nowhere, "NO_PROXY=127.0.0.1,::1,localhost",
		"AWS_EC2_METADATA_DISABLED=true", "AWS_ENDPOINT_URL=" + nowhere,
		"AWS_REGION=us-east-1", "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test",
	}
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env, nil
}

// CacheDir is what os.UserCacheDir gives in Environ(home). macOS has no
// variable for it, so the other systems are given its path.
func CacheDir(home string) string { return filepath.Join(home, "Library", "Caches") }

// Env is Environ in a home of the test's own.
func Env(t testing.TB, mirrors ...string) []string {
	t.Helper()
	return must(t, func() ([]string, error) { return Environ(t.TempDir(), mirrors...) })
}

func cliConfig(home string, mirrors []string) string {
	mirror := os.Getenv("PEERS_MIRROR")
	if mirror == "" {
		mirror = filepath.Join(home, "mirror")
	}
	methods := ""
	for _, path := range append([]string{mirror}, mirrors...) {
		methods += fmt.Sprintf("  filesystem_mirror { path = %q }\n", path)
	}
	return "disable_checkpoint = true\nprovider_installation {\n" + methods + "}\n" + NoRegistries
}

// NoRegistries is the part of a CLI configuration that switches the public
// registries off: a host without services serves neither providers nor modules.
const NoRegistries = `host "` + addr.TerraformHost + `" { services = {} }
host "` + addr.OpenTofuHost + `" { services = {} }
`

// WriteFiles writes files, keyed by slash-separated path, under dir.
func WriteFiles(dir string, files map[string]string) error {
	for name, text := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// Dir returns a temporary directory that holds files.
func Dir(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	check(t, WriteFiles(dir, files))
	return dir
}
