package app

// ClusterSettings each move one concern to a server of its own.
type ClusterSettings struct {
	RedisURL          string `env:"PLAZA_REDIS_URL" placeholder:"URL" help:"Share caches, limits and live updates between nodes through this Redis or Valkey."`
	RedisURLFile      string `env:"PLAZA_REDIS_URL_FILE" placeholder:"FILE" help:"Read the Redis URL from a file."`
	NATSURL           string `name:"nats-url" env:"PLAZA_NATS_URL" placeholder:"URL" help:"Carry events over this NATS server's JetStream."`
	NATSURLFile       string `name:"nats-url-file" env:"PLAZA_NATS_URL_FILE" placeholder:"FILE" help:"Read the NATS URL from a file."`
	OpenSearchURL     string `name:"opensearch-url" env:"PLAZA_OPENSEARCH_URL" placeholder:"URL" help:"Search with this OpenSearch, and with PostgreSQL while it is down."`
	OpenSearchURLFile string `name:"opensearch-url-file" env:"PLAZA_OPENSEARCH_URL_FILE" placeholder:"FILE" help:"Read the OpenSearch URL from a file."`
}
