package account

import "plaza/internal/infra/repeat"

// Repeats returns the stored answers to writes. Like logins, they are deleted hourly once they have expired.
func (s *Service) Repeats() *repeat.Store { return repeat.New(s.db) }
