// Package desk is a seller's work on many of a drop's orders at once. It changes them only through package drop.
package desk

import "plaza/internal/feature/drop"

// Service is the seller's desk.
type Service struct {
	drops *drop.Service
}

// New returns the service.
func New(drops *drop.Service) *Service { return &Service{drops: drops} }
