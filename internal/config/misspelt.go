package config

import (
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Misspelling is a variable that nothing reads, and the setting that it resembles.
type Misspelling struct{ Name, Nearest string }

// Variables names every setting.
func Variables() []string {
	return slices.Concat(variables(reflect.TypeFor[Settings](), ""), variables(reflect.TypeFor[ServerSettings](), ""),
		[]string{"PLAZA_OPEN"}) // the command's own
}

func variables(settings reflect.Type, prefix string) (names []string) {
	for field := range settings.Fields() {
		if _, embedded := field.Tag.Lookup("embed"); embedded {
			names = append(names, variables(field.Type, prefix+field.Tag.Get("envprefix"))...)
		} else if name := field.Tag.Get("env"); name != "" {
			names = append(names, prefix+name)
		}
	}
	return names
}

// Misspelt finds only near misses, since other programs set variables that start with PLAZA_ too, as Kubernetes does.
func Misspelt(environ []string) (found []Misspelling) {
	known := Variables()
	for _, variable := range slices.Sorted(slices.Values(environ)) {
		name, _, _ := strings.Cut(variable, "=")
		distance := func(setting string) int { return levenshtein.ComputeDistance(name, setting) }
		nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
		allowed := 2
		if len(nearest) <= len("PLAZA_ROLE") { // two letters would make it another word
			allowed = 1
		}
		if name != nearest && distance(nearest) <= allowed {
			found = append(found, Misspelling{Name: name, Nearest: nearest})
		}
	}
	return found
}
