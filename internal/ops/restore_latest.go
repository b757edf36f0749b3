package ops

import (
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"

	"plaza/internal/ops/archive"
)

// scheduledName matches the backups that a server takes. Those of one kind sort by their time.
var scheduledName = regexp.MustCompile(`^(plaza|database)-\d{8}T[\d.]+Z\.tar\.gz(\.age)?$`)

// chooser finds the backup that is meant in a place, which several sites may share.
type chooser struct {
	own          []string // the ids of the site that is restored over, the nearest first
	identityFile string
	log          *slog.Logger
}

// candidate is the latest backup of one site, or of those that cannot be read for one reason.
type candidate struct {
	name   string
	label  archive.Label
	unread error
}

func (c candidate) String() string {
	switch {
	case c.unread != nil:
		return c.name + "  " + c.unread.Error()
	case c.label.Site == "":
		return c.name + "  does not name its site"
	case c.label.Admin == "":
		return fmt.Sprintf("%s  %q, from %q", c.name, c.label.Name, c.label.Folder)
	}
	return fmt.Sprintf("%s  %q, run by %q, from %q", c.name, c.label.Name, c.label.Admin, c.label.Folder)
}

// latest refuses wherever it would have to guess.
func (c chooser) latest(place string, names []string, open func(name string) (source, error)) (string, error) {
	all, err := c.candidates(names, open)
	if err != nil {
		return "", err
	}
	if len(all) == 0 {
		return "", fmt.Errorf("%s holds no backup with a name like plaza-TIME.tar.gz; name the file", place)
	}
	readable := slices.DeleteFunc(slices.Clone(all), func(each candidate) bool { return each.unread != nil })
	if len(readable) == 0 {
		return "", fmt.Errorf("%s in %s: %w", all[0].name, place, all[0].unread)
	}
	refuse := func(why string) error {
		var list strings.Builder
		for _, each := range all {
			list.WriteString("\n  " + each.String())
		}
		return fmt.Errorf("%s %s; name the file that you mean. The latest of each:%s", place, why, list.String())
	}
	chosen, found := c.choose(readable)
	switch {
	case !found && len(c.own) > 0:
		return "", refuse("holds other sites' backups, and none that is known to be this site's")
	case !found:
		return "", refuse("holds the backups of several sites")
	}
	for _, other := range all {
		newer := other.name > chosen.name
		locked := errors.Is(other.unread, errEncrypted) || errors.Is(other.unread, errOtherKey)
		switch {
		case other.unread == nil:
		case errors.Is(other.unread, errOtherKey) && strings.HasSuffix(chosen.name, ".age"): // the key tells the site
			if newer {
				c.log.Warn("a newer archive is encrypted to another key, so it is passed over", "file", other.name)
			}
		case newer, locked && len(c.own) == 0:
			return "", refuse("holds backups whose site cannot be told")
		}
	}
	return chosen.name, nil
}

func (c chooser) choose(readable []candidate) (chosen candidate, found bool) {
	for _, site := range c.own {
		if i := slices.IndexFunc(readable, func(each candidate) bool { return each.label.Site == site }); i >= 0 {
			return readable[i], true
		}
	}
	return readable[0], len(c.own) == 0 && len(readable) == 1
}

// candidates reads the start of each backup, and returns the latest first.
func (c chooser) candidates(names []string, open func(name string) (source, error)) (all []candidate, err error) {
	for _, name := range slices.Backward(slices.Sorted(slices.Values(names))) {
		if !scheduledName.MatchString(name) {
			continue
		}
		in, err := open(name)
		if err != nil {
			return nil, err
		}
		label, unread := in.label(c.identityFile)
		if err := in.Close(); err != nil {
			return nil, fmt.Errorf("close %s: %w", in.name, err)
		}
		same := func(each candidate) bool { return each.label.Site == label.Site && errors.Is(unread, each.unread) }
		if !slices.ContainsFunc(all, same) {
			all = append(all, candidate{name, label, unread})
		}
	}
	return all, nil
}
