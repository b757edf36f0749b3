package app

import (
	"context"
	"fmt"
	"log/slog"

	"plaza/internal/config"
	"plaza/internal/core/event"
	"plaza/internal/infra/broker"
)

// openBroker relays the outbox's events to NATS, if the settings name one.
func (a *App) openBroker(settings config.Settings, log *slog.Logger) (err error) {
	if settings.NATSURL == "" {
		return nil
	}
	a.Broker, err = broker.New(settings.NATSURL, log)
	if err != nil {
		return fmt.Errorf("PLAZA_NATS_URL: %w", err)
	}
	a.Outbox.Relay(a.Broker, event.Relayed()...)
	return nil
}

// clickSaver has a web node with NATS leave the counting of its clicks to the workers.
func (a *App) clickSaver(role string) func(context.Context) error {
	if role == "web" && a.Broker != nil {
		return a.Links.HandOverClicks
	}
	return a.Links.SaveClicks
}
