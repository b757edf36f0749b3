package config

import (
	"errors"
	"fmt"
	"strings"
)

// ClusterSettings each move one concern to a server of its own.
type ClusterSettings struct {
	DatabaseReplicaURL     string `env:"PLAZA_DATABASE_REPLICA_URL" placeholder:"URL" help:"Read lists, feeds, searches and statistics from these PostgreSQL standbys while they are current."`
	DatabaseReplicaURLFile string `env:"PLAZA_DATABASE_REPLICA_URL_FILE" placeholder:"FILE" help:"Read the standbys' URL from a file."`

	RedisURL          string `env:"PLAZA_REDIS_URL" placeholder:"URL" help:"Share caches, limits and live updates between nodes through this Redis or Valkey."`
	RedisURLFile      string `env:"PLAZA_REDIS_URL_FILE" placeholder:"FILE" help:"Read the Redis URL from a file."`
	NATSURL           string `name:"nats-url" env:"PLAZA_NATS_URL" placeholder:"URL" help:"Carry events over this NATS server's JetStream."`
	NATSURLFile       string `name:"nats-url-file" env:"PLAZA_NATS_URL_FILE" placeholder:"FILE" help:"Read the NATS URL from a file."`
	OpenSearchURL     string `name:"opensearch-url" env:"PLAZA_OPENSEARCH_URL" placeholder:"URL" help:"Search with this OpenSearch, and with PostgreSQL while it is down."`
	OpenSearchURLFile string `name:"opensearch-url-file" env:"PLAZA_OPENSEARCH_URL_FILE" placeholder:"FILE" help:"Read the OpenSearch URL from a file."`
}

// MissingForCluster names what this server would keep to itself, each with its reason.
func (s Settings) MissingForCluster() (reasons []string) {
	if !s.OnPostgres() {
		reasons = append(reasons, "PLAZA_DATABASE_URL, since a SQLite file serves one server")
	}
	if s.RedisURL == "" && s.RedisURLFile == "" {
		reasons = append(reasons,
			"PLAZA_REDIS_URL, or a node would not hear of the others' changes, limits and messages")
	}
	if !s.onS3() {
		reasons = append(reasons, "PLAZA_S3_URL, or a file would be on one node only")
	}
	return reasons
}

// CheckRole refuses half of a server whose other half could not work with it.
func (s Settings) CheckRole(role string) error {
	missing := s.MissingForCluster()
	if (role == "web" || role == "worker") && len(missing) > 0 {
		return fmt.Errorf("--role %s is one of several nodes, and those need %s", role, strings.Join(missing, "; and "))
	}
	return nil
}

// CheckStandbys refuses standbys for a site on SQLite.
func (s Settings) CheckStandbys() error {
	if s.DatabaseReplicaURL != "" && !s.OnPostgres() {
		return errors.New("PLAZA_DATABASE_REPLICA_URL needs PLAZA_DATABASE_URL, because it names standbys of that " +
			"PostgreSQL server; a site on SQLite has none")
	}
	return nil
}

// CheckOpenSearch refuses OpenSearch for a site on SQLite.
func (s Settings) CheckOpenSearch() error {
	if s.OpenSearchURL != "" && !s.OnPostgres() {
		return errors.New("PLAZA_OPENSEARCH_URL needs PLAZA_DATABASE_URL, because OpenSearch is filled from the " +
			"index in PostgreSQL and falls back to it")
	}
	return nil
}
