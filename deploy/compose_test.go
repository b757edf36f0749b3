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
	for _, file := range []string{
		"Dockerfile", "compose.yaml", "compose.single.yaml", "example.env", "debian/plaza.env",
		"../docs/operators/moving.md", "../docs/operators/install.md",
	} {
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

func TestEveryImageNamesARelease(t *testing.T) {
	for _, file := range []string{"Dockerfile", "compose.yaml"} {
		images := regexp.MustCompile(`(?m)(?:^FROM|image:) (\S+)`).FindAllSubmatch(apptest.File(t, file), -1)
		apptest.Equal(t, file+" names some", len(images) > 0, true)
		for _, image := range images {
			apptest.Equal(t, string(image[1])+" is pinned", regexp.MustCompile(`:\d+\.\d+`).Match(image[1]), true)
		}
	}
}

func TestComposeReadsTheSingleServer(t *testing.T) {
	compose := program(t, "docker-compose")
	config := func(env ...string) (string, error) {
		command := exec.CommandContext(t.Context(), compose, "--env-file", os.DevNull, "--file", "compose.single.yaml",
			"config")
		command.Env = append([]string{"HOME=" + t.TempDir()}, env...)
		out, err := command.CombinedOutput()
		return string(out), err
	}
	out, _ := config() // its words say that it failed
	apptest.Contains(t, out, "set it in .env", true)
	out, err := config("PLAZA_DOMAIN=plaza.test")
	apptest.Equal(t, out, err, nil)
	for _, part := range []string{"PLAZA_DOMAIN: plaza.test", `published: "80"`, `published: "443"`, "target: /data"} {
		apptest.Contains(t, out, part, true)
	}
}
