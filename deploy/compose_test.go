//go:build e2e

// These tests check what can be checked without a container engine.
package deploy_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"plaza/internal/apptest"
	"plaza/internal/apptest/testenv"
	"plaza/internal/config"
)

func program(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	testenv.Need(t, err == nil, name+" on the PATH")
	return path
}

func TestEveryVariableIsASetting(t *testing.T) {
	var known []string
	for _, settings := range []any{&config.Settings{}, &config.ServerSettings{}} {
		for _, flag := range kong.Must(settings).Model.Flags {
			known = append(known, flag.Envs...)
		}
	}
	for _, file := range []string{"Dockerfile", "compose.yaml", "example.env", "../docs/operators/moving.md"} {
		named := regexp.MustCompile(`PLAZA_\w+`).FindAllString(string(apptest.File(t, file)), -1)
		apptest.Equal(t, file+" names some", len(named) > 0, true)
		apptest.Are(t, "unknown in "+file,
			slices.DeleteFunc(named, func(name string) bool { return slices.Contains(known, name) }))
	}
}

func TestComposeReadsTheStack(t *testing.T) {
	compose, folder := program(t, "docker-compose"), t.TempDir()
	version, err := exec.CommandContext(t.Context(), compose, "version", "--short").Output()
	testenv.Need(t, err == nil && !bytes.HasPrefix(version, []byte("1.")), "docker-compose 2.24 or later")
	config := func(secret string) ([]byte, error) {
		env := regexp.MustCompile(`(?m)^(\w+=)$`).ReplaceAll(apptest.File(t, "example.env"), []byte("${1}"+secret))
		for name, content := range map[string][]byte{".env": env, "compose.yaml": apptest.File(t, "compose.yaml")} {
			apptest.Equal(t, name, os.WriteFile(filepath.Join(folder, name), content, 0o600), nil)
		}
		command := exec.CommandContext(t.Context(), compose, "config", "--format", "json")
		command.Dir, command.Env = folder, []string{"HOME=" + folder}
		return command.CombinedOutput()
	}
	if out, err := config(""); err == nil || !bytes.Contains(out, []byte("set it in .env")) {
		t.Errorf("without secrets: %v: %s", err, out)
	}
	var stack struct {
		Services map[string]struct {
			Command     []string
			Environment map[string]string
			Ports       []any
			Networks    map[string]map[string]string
		}
	}
	if out, err := config("0123456789abcdef"); err != nil || json.Unmarshal(out, &stack) != nil {
		t.Fatalf("%v: %s", err, out)
	}

	hosts := regexp.MustCompile(`server (\w+):`).FindAllStringSubmatch(string(apptest.File(t, "nginx.conf")), -1)
	for name, service := range stack.Services {
		apptest.Equal(t, name+" publishes ports", len(service.Ports) > 0, name == "nginx")
		if !slices.Contains(service.Command, "serve") {
			continue
		}
		apptest.Equal(t, name+" trusts", service.Environment["PLAZA_TRUSTED_PROXIES"],
			stack.Services["nginx"].Networks["default"]["ipv4_address"])
		for _, server := range []string{"DATABASE", "REDIS", "NATS", "OPENSEARCH", "S3"} {
			hosts = append(hosts,
				regexp.MustCompile(`//(?:.*@)?(\w+)`).FindStringSubmatch(service.Environment["PLAZA_"+server+"_URL"]))
		}
	}
	for _, host := range hosts {
		if len(host) == 0 || len(stack.Services[host[1]].Command)+len(stack.Services[host[1]].Environment) == 0 {
			t.Errorf("%q names no service", host)
		}
	}
	apptest.Contains(t, strings.Join(stack.Services["valkey"].Command, " "), "--maxmemory-policy noeviction", true)
}
