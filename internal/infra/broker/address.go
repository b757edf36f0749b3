package broker

import (
	"errors"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

const maxReplicas = 5 // JetStream's own limit

var prefixPattern = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,63}$`)

// address is what a broker's URL says.
type address struct {
	servers  string // whole URLs, between commas
	prefix   string
	replicas int
}

// parseAddress quotes nothing in its errors: a password with a stray comma or
// question mark ends up in any part of the URL.
func parseAddress(raw string) (address, error) {
	list, rawQuery, _ := strings.Cut(raw, "?")
	servers, err := parseServers(list)
	if err != nil {
		return address{}, err
	}
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return address{}, errors.New("the options after ? must be like prefix=plaza&replicas=3")
	}
	a := address{servers: servers, prefix: "plaza", replicas: 1}
	for name, values := range query {
		switch {
		case len(values) > 1:
			return address{}, errors.New("an option is given twice")
		case name == "prefix":
			a.prefix = values[0]
			if !prefixPattern.MatchString(a.prefix) {
				return address{}, errors.New("prefix must be up to 64 of a-z, 0-9, _ and -, and begin with a letter")
			}
		case name == "replicas":
			a.replicas, err = strconv.Atoi(values[0])
			if err != nil || a.replicas < 1 || a.replicas > maxReplicas {
				return address{}, errors.New("replicas must be from 1 to 5")
			}
		default:
			return address{}, errors.New("the only options are prefix and replicas, and they follow the last server")
		}
	}
	return a, nil
}

// parseServers gives a bare host the scheme and credentials of the server before it.
func parseServers(list string) (string, error) {
	var servers []string
	var last url.URL
	for entry := range strings.SplitSeq(list, ",") {
		entry = strings.TrimSuffix(strings.TrimSpace(entry), "/")
		bare := !strings.Contains(entry, "://")
		if bare {
			entry = last.Scheme + "://" + entry
		}
		u, err := url.Parse(entry)
		if err != nil || !isServer(u) {
			return "",
				errors.New("it must be like nats://user:password@host:4222,other:4222 or begin with tls://, with any " +
					"sign in the password percent-encoded")
		}
		if bare && u.User == nil {
			u.User = last.User
		}
		last = *u
		servers = append(servers, strings.ReplaceAll(u.String(), ",", "%2C"))
	}
	return strings.Join(servers, ","), nil
}

func isServer(u *url.URL) bool {
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return false
	}
	return (u.Scheme == "nats" || u.Scheme == "tls") && u.Hostname() != "" && u.Path == "" && u.Fragment == ""
}
