package drop

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"math/rand/v2"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/infra/captcha"
)

var (
	errPass = fault.New(fault.Forbidden, "invalid_pass",
		"This pass was not issued to you for this drop. Ask for a new one.").On("pass")
	errFollowers = fault.New(fault.Forbidden, "followers_only",
		"This drop is for the seller's followers. Follow them first.")
	// ErrPayersOnly refuses someone who pays for none of the seller's tiers.
	ErrPayersOnly = fault.New(fault.Forbidden, "payers_only",
		"This drop is for the seller's paying subscribers. Subscribe first.")
	errUnverified = fault.New(fault.Forbidden, "verified_only",
		"This drop is for members with a verified email or phone. Verify yours in the settings.")
	errNewAccount = fault.New(fault.Forbidden, "account_too_new",
		"Your account is too new for this drop, which has a {days}-day minimum.")
)

// A pass is a serial number and a signature.
const serialBytes, signatureBytes = 8, 16

// Pass returns what the viewer needs to order. It is issued only while the sale is on.
func (s *Service) Pass(ctx context.Context, v access.Viewer, drop id.ID, proof captcha.Proof) (string, error) {
	sale, err := s.admit(ctx, v, drop)
	if err != nil {
		return "", err
	}
	if err := s.checkCaptcha(ctx, sale, proof); err != nil {
		return "", err
	}
	return s.signPass(sale.ID, v.ID, rand.Int64()), nil
}

func (s *Service) checkCaptcha(ctx context.Context, sale *Sale, proof captcha.Proof) error {
	if !sale.Captcha {
		return nil
	}
	return s.opts.Captchas.Verify(ctx, proof)
}

func (s *Service) signPass(drop, buyer id.ID, serial int64) string {
	signed := make([]byte, 0, serialBytes+sha256.Size)
	for _, n := range []int64{serial, int64(drop), int64(buyer)} {
		signed = binary.BigEndian.AppendUint64(signed, uint64(n))
	}
	mac := hmac.New(sha256.New, s.opts.Secret)
	mac.Write(signed)
	return base64.RawURLEncoding.EncodeToString(mac.Sum(signed[:serialBytes])[:serialBytes+signatureBytes])
}

// readPass returns the serial number of a pass that was issued to this buyer for this drop.
func (s *Service) readPass(pass string, drop, buyer id.ID) (serial int64, ok bool) {
	raw, err := base64.RawURLEncoding.DecodeString(pass)
	if err != nil || len(raw) < serialBytes {
		return 0, false
	}
	serial = int64(binary.BigEndian.Uint64(raw))
	return serial, hmac.Equal([]byte(pass), []byte(s.signPass(drop, buyer, serial)))
}

// admit returns a drop that the viewer may buy from now.
func (s *Service) admit(ctx context.Context, v access.Viewer, drop id.ID) (*Sale, error) {
	sale, refusal, err := s.findForBuyer(ctx, v, drop)
	if err != nil {
		return nil, err
	}
	return sale, refusal
}

// findForBuyer finds a drop for a buyer, and says why they may not buy from it now.
func (s *Service) findForBuyer(ctx context.Context, v access.Viewer, drop id.ID) (sale *Sale, refusal, err error) {
	if err := v.Require(); err != nil {
		return nil, nil, err
	}
	sale, err = s.sales.Get(ctx, drop)
	if err != nil {
		return nil, nil, err
	}
	seller, visible, err := s.seller(ctx, v, sale, access.ByList)
	if !visible || !sale.facts().SellsTo(seller.Relation) {
		return nil, nil, fault.ErrNotFound.Unless(err)
	}
	refusal = window(s.db.Now().UnixMilli(), sale.StartsAt.UnixMilli(), sale.EndsAt.UnixMilli())
	if refusal != nil {
		return sale, refusal, nil
	}
	refusal, err = s.checkConditions(ctx, v, sale, seller.Relation)
	return sale, refusal, err
}

// checkConditions says which of the seller's conditions the viewer does not meet.
func (s *Service) checkConditions(
	ctx context.Context, v access.Viewer, sale *Sale, rel access.Relation,
) (refusal, err error) {
	if sale.FollowersOnly && !rel.Following && v.ID != sale.SellerID {
		return errFollowers, nil
	}
	if sale.PayersOnly && v.ID != sale.SellerID {
		if pays, err := s.tiers.Pays(ctx, v.ID, sale.SellerID, 0); !pays {
			return ErrPayersOnly, err
		}
	}
	if sale.MinAccountAge == 0 && !sale.VerifiedOnly {
		return nil, nil
	}
	buyer, err := s.accounts.Member(ctx, v.ID)
	if err != nil {
		return nil, err
	}
	if sale.VerifiedOnly && !buyer.Verified {
		return errUnverified, nil
	}
	if s.db.Now().Sub(buyer.JoinedAt) < sale.MinAccountAge {
		return errNewAccount.With("days", int(sale.MinAccountAge/day)), nil
	}
	return nil, nil
}
