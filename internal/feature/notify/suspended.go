package notify

import (
	"context"
	"fmt"

	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/account"
	"plaza/internal/feature/notify/internal/store"
	"plaza/internal/infra/db"
)

// Suspended is the cause of a warning not to pay. It has no switch, and its subject is the order itself.
const Suspended = "suspended"

// warnBuyers tells those with an unpaid order, if an action of staff has removed its drop or banned its seller.
func (s *Service) warnBuyers(ctx context.Context, action id.ID) error {
	next := store.BuyersToWarnParams{ActionID: action, N: subjectBatch}
	for {
		orders, err := store.New(s.db).BuyersToWarn(ctx, next)
		if err != nil {
			return fmt.Errorf("list the buyers to warn: %w", err)
		}
		if len(orders) == 0 {
			return nil
		}
		err = s.db.Write(ctx, func(tx *db.Tx) error {
			for _, order := range orders {
				err := s.warnBuyer(ctx, tx, order)
				if err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		next.After = orders[len(orders)-1].ID
	}
}

// warnBuyer does nothing while an earlier warning about the order is unread.
func (s *Service) warnBuyer(ctx context.Context, tx *db.Tx, order store.BuyersToWarnRow) error {
	warning := made{ID: tx.NewID(), RecipientID: order.BuyerID}
	added, err := store.New(tx).WarnBuyer(ctx, store.WarnBuyerParams{
		ID: warning.ID, RecipientID: order.BuyerID, SubjectID: order.ID, ActorID: order.SellerID, UpdatedAt: tx.Now(),
	})
	if err != nil {
		return fmt.Errorf("warn a buyer: %w", err)
	}
	if added == 0 {
		return nil
	}
	hintMade(s, tx, []made{warning})
	return s.accounts.Mail(ctx, tx, order.BuyerID, account.Notice{
		Subject: account.Words{"Do not pay: " + order.Title, "请不要付款：" + order.Title},
		Lines: []account.Words{{
			"Moderators have taken this drop or its seller off the site.", "管理员已下架这个发售或封禁了卖家。",
		}},
		Button: account.Words{"See your order", "查看订单"}, Path: site.Order(order.ID),
	})
}
