package webhook

import (
	"context"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"time"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/webhook/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/keyring"
)

// RotationTime is how long a secret that was replaced goes on signing, beside the new one.
const RotationTime = 24 * time.Hour

// secrets is what a webhook signs with. It is stored sealed.
type secrets struct {
	Current       string `json:"current"`
	Previous      string `json:"previous,omitempty"`
	PreviousUntil int64  `json:"previous_until,omitempty"`
}

func newSecret() (string, error) {
	key, err := keyring.Random()
	return "whsec_" + base64.StdEncoding.EncodeToString(key), err
}

func sealLabel(webhook id.ID) string { return "webhook " + webhook.String() }

func (s *Service) secretsOf(webhook store.Webhook) (keys secrets, err error) {
	err = s.opts.Sealer.Open(sealLabel(webhook.ID), webhook.Secrets, &keys)
	if err != nil {
		return keys, fmt.Errorf("open a webhook's secret: %w", err)
	}
	return keys, nil
}

// RotateSecret gives a webhook a new secret, and returns it with that.
func (s *Service) RotateSecret(ctx context.Context, v access.Viewer, webhook id.ID) (*Webhook, error) {
	secret, err := newSecret()
	if err != nil {
		return nil, err
	}
	changed, err := s.change(ctx, v, webhook, rotateAction, func(tx *db.Tx, row *store.Webhook) error {
		old, err := s.secretsOf(*row)
		if err != nil {
			return err
		}
		sealed, err := s.opts.Sealer.Seal(sealLabel(webhook), secrets{
			Current: secret, Previous: old.Current, PreviousUntil: tx.Now() + RotationTime.Milliseconds(),
		})
		if err != nil {
			return err
		}
		return store.New(tx).SetSecrets(ctx, store.SetSecretsParams{ID: webhook, Secrets: sealed})
	})
	if err != nil {
		return nil, err
	}
	changed.Secret = secret
	return changed, nil
}

// sign returns the headers of an attempt.
func (s *Service) sign(webhook store.Webhook, message string, at time.Time, body []byte) (map[string]string, error) {
	keys, err := s.secretsOf(webhook)
	if err != nil {
		return nil, err
	}
	inUse := []string{keys.Current}
	if at.UnixMilli() < keys.PreviousUntil {
		inUse = append(inUse, keys.Previous)
	}
	signatures := make([]string, len(inUse))
	for i, secret := range inUse {
		signer, err := standard.NewWebhook(secret)
		if err != nil {
			return nil, fmt.Errorf("read a webhook's secret: %w", err)
		}
		signatures[i], err = signer.Sign(message, at, body)
		if err != nil {
			return nil, fmt.Errorf("sign a delivery: %w", err)
		}
	}
	return map[string]string{
		standard.HeaderWebhookID:        message,
		standard.HeaderWebhookTimestamp: strconv.FormatInt(at.Unix(), 10),
		standard.HeaderWebhookSignature: strings.Join(signatures, " "),
	}, nil
}
