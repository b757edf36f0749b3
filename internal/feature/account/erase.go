package account

import (
	"context"

	"plaza/internal/core/id"
	"plaza/internal/infra/db"
)

// BeforeDeletion has a feature take part in the transaction that deletes an account, which its error prevents.
func (s *Service) BeforeDeletion(prepare func(ctx context.Context, tx *db.Tx, member id.ID) error) {
	s.beforeDeletion = append(s.beforeDeletion, prepare)
}
