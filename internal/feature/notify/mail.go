package notify

import (
	"context"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/core/when"
	"plaza/internal/feature/account"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/notify/internal/store"
	"plaza/internal/infra/db"
)

// results are what a buyer is mailed of an order's new state.
var results = map[string]account.Words{
	drop.Held:      {"One is held for you", "已为你保留一份"},
	drop.Paid:      {"It is yours", "订单已完成"},
	drop.Expired:   {"Your hold has run out", "保留已到期"},
	drop.Cancelled: {"Your order is cancelled", "订单已取消"},
	drop.Refunding: {"Your money will be sent back", "款项将退还给你"},
	drop.Refunded:  {"Your order is refunded", "订单已退款"},
}

// mailBuyers writes to those whose notifications have just been made, and so only once.
func (s *Service) mailBuyers(ctx context.Context, tx *db.Tx, told []store.TellBuyersRow) error {
	rows, err := store.New(tx).Mailable(ctx, idsOf(told, func(row store.TellBuyersRow) id.ID { return row.ID }))
	for _, row := range rows {
		result := results[row.State]
		if row.Cause == drop.TooLate {
			result = results[drop.Refunding]
		}
		notice := account.Notice{
			Subject: account.Words{result[0] + ": " + row.Title, result[1] + "：" + row.Title}, Lines: []account.Words{{row.Title, row.Title}},
			Button: account.Words{"See your order", "查看订单"}, Path: site.Order(row.OrderID),
		}
		if zone, err := when.Zone(row.TimeZone); err == nil && row.State == drop.Held {
			deadline := time.UnixMilli(row.ExpiresAt).In(zone).Format(time.DateTime) + " (" + zone.String() + ")"
			notice.Lines = append(notice.Lines, account.Words{"Pay by " + deadline + ".", "请在 " + deadline + " 之前付款。"})
		}
		if err := s.accounts.Mail(ctx, tx, row.BuyerID, notice); err != nil {
			return err
		}
	}
	return err
}
