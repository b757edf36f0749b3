package link

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/core/when"
	"plaza/internal/feature/link/internal/store"
	"plaza/internal/feature/post"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// The limits on a link's settings. Lengths are in characters.
const (
	MaxTitle    = 1000
	MaxPassword = 200
	MaxCap      = 1_000_000_000

	maxCollisions = 8
)

var (
	errPast = fault.New(fault.Invalid, "expiry_past", "The expiry must lie in the future.").On("expires_at")
	errCap  = fault.New(fault.Invalid, "invalid_cap", "The click cap must be between 1 and {max}.").On("max_clicks").
		With("max", MaxCap)

	newLinks = limit.Rule{Name: "link", Count: 120, Per: 20 * time.Minute, Newcomers: 30}
)

// Shorten makes a link of the viewer's, with a random code unless one is given. If
// they have a working link with the same settings, it returns that.
func (s *Service) Shorten(
	ctx context.Context, v access.Viewer, settings Settings, code, password string,
) (l *Link, fresh bool, err error) {
	return s.shorten(ctx, v, settings, code, password, "")
}

// Share returns the viewer's own link to the URL of a page of this site.
// The title only names the link if it is new.
func (s *Service) Share(ctx context.Context, v access.Viewer, address, title string) (*Link, error) {
	l, _, err := s.shorten(ctx, v, Settings{URL: address}, "", "", title)
	return l, err
}

func (s *Service) shorten(
	ctx context.Context, v access.Viewer, settings Settings, code, password, label string,
) (l *Link, fresh bool, err error) {
	if err := s.limits.Admit(newLinks, v); err != nil {
		return nil, false, err
	}
	row := store.Link{OwnerID: v.ID, Custom: code != ""}
	if strings.Contains(code, "/") {
		return nil, false, errCode.With("character", "“/”")
	}
	row.Code, err = parseCode(code)
	if err != nil {
		return nil, false, err
	}
	if err := s.apply(&row, settings); err != nil || s.isPast(row.ExpiresAt) {
		return nil, false, errPast.Unless(err)
	}
	if _, err := s.screen(ctx, v, &row); err != nil {
		return nil, false, err
	}
	row.PasswordHash, err = s.hashPassword(ctx, row, password)
	if err != nil {
		return nil, false, err
	}
	row.Digest = digest(row)
	row.Title = cmp.Or(row.Title, label)

	var stored store.Link
	err = s.db.Write(ctx, func(tx *db.Tx) (err error) {
		row.CreatedAt = tx.Now()
		stored, fresh, err = s.insert(ctx, tx, row)
		return err
	})
	if err != nil {
		return nil, false, err
	}
	if !fresh {
		s.limits.Refund(newLinks, v.ID.String())
	}
	return s.present(stored), fresh, nil
}

// apply checks settings and puts them into a row.
func (s *Service) apply(row *store.Link, settings Settings) (err error) {
	if settings.MaxClicks < 0 || settings.MaxClicks > MaxCap {
		return errCap
	}
	if settings.URL != row.URL || row.URL == "" { // a link whose domain is blocked can still be disabled
		row.URL, row.SubjectID, err = s.rules.parse(settings.URL)
		if err != nil {
			return err
		}
	}
	row.Title, err = text.Line("title", settings.Title, MaxTitle)
	if err != nil {
		return err
	}
	tags, err := post.ParseTags(settings.Tags)
	if err != nil {
		return err
	}
	row.Tags, row.MaxClicks, row.ForwardQuery = strings.Join(tags, ","), settings.MaxClicks, settings.ForwardQuery
	row.State, row.ExpiresAt = Active, 0
	if settings.Disabled {
		row.State = Disabled
	}
	if !settings.ExpiresAt.IsZero() {
		row.ExpiresAt = max(settings.ExpiresAt.UnixMilli(), 1)
	}
	return when.Check("expires_at", settings.ExpiresAt)
}

// hashPassword salts with the owner and the target, so that shortening the same again
// gives the same hash, and with it the same link.
func (s *Service) hashPassword(ctx context.Context, row store.Link, password string) (string, error) {
	if err := text.Check("password", password, MaxPassword); err != nil || password == "" {
		return "", err
	}
	salt := sha256.Sum256(fmt.Appendf(nil, "%s %s", row.OwnerID, row.URL))
	return s.accounts.HashSecret(ctx, password, [16]byte(salt[:16]))
}

// digest is equal for links that would do the same, and nil for one that does nothing.
func digest(row store.Link) []byte {
	if row.State != Active {
		return nil
	}
	if !row.Custom {
		row.Code = ""
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %d %d %t",
		row.URL, row.Code, row.Title, row.Tags, row.PasswordHash, row.ExpiresAt, row.MaxClicks, row.ForwardQuery))
	return sum[:16]
}

// insert stores a link, or finds its equal. The unique keys decide both, so nothing
// is looked up unless one of them refuses.
func (s *Service) insert(ctx context.Context, tx *db.Tx, row store.Link) (stored store.Link, fresh bool, err error) {
	q := store.New(tx)
	row.ID, row.Spent, row.Version = tx.NewID(), row.Imported, 1
	for range maxCollisions {
		if !row.Custom {
			row.Code = randomCode()
		}
		inserted, err := q.Insert(ctx, store.InsertParams{
			ID: row.ID, Code: row.Code, OwnerID: row.OwnerID, State: row.State, Custom: row.Custom, Digest: row.Digest,
			SubjectID: row.SubjectID, CreatedAt: row.CreatedAt, ExpiresAt: row.ExpiresAt, MaxClicks: row.MaxClicks,
			Imported: row.Imported, ForwardQuery: row.ForwardQuery, PasswordHash: row.PasswordHash, URL: row.URL,
			Title: row.Title, Tags: row.Tags, Search: searchText(row), Moderation: row.Moderation,
		})
		if err != nil {
			return row, false, fmt.Errorf("store the link: %w", err)
		}
		if inserted > 0 {
			if err := s.filter.QueueIfHeld(ctx, tx, row.Moderation, access.LinkTarget, row.ID); err != nil {
				return row, false, err
			}
			return row, true, s.targets.Invalidate(ctx, tx, row.Code) // it may be cached as absent
		}
		equal, err := q.ByDigest(ctx, store.ByDigestParams{OwnerID: row.OwnerID, Digest: row.Digest})
		if !db.IsAbsent(err) {
			return equal, false, err
		}
		if row.Custom {
			if holder, err := reclaim(ctx, q, row.OwnerID, row.Code); err != nil {
				return holder, false, err
			}
		}
	}
	return row, false, errors.New("found no free code")
}

// reclaim frees the code of a deleted link for its own owner. Else it returns the link that has it.
func reclaim(ctx context.Context, q *store.Queries, owner id.ID, code string) (store.Link, error) {
	holder, err := q.ByCode(ctx, code)
	switch {
	case err != nil:
		return holder, db.OrAbsent(err, nil)
		// or deleting would undo a takedown
	case holder.OwnerID != owner || holder.State != deleted || holder.Moderation != "":
		return holder, errTaken.With("code", code)
	}
	return holder, q.FreeCode(ctx, holder.ID)
}

// The length of codes, in characters.
const (
	codeLength = 7
	MaxCode    = 100
)

var (
	errCode = fault.New(fault.Invalid, "invalid_code",
		"A code may have letters and digits of any language, and - _ ~ or an inner dot, but not {character}.").
		On("code")
	errReserved = fault.New(fault.Invalid, "reserved_code", "The site uses {code} itself. Choose another code.").
			On("code")
	errTaken = fault.New(fault.Conflict, "code_taken", "The code {code} is taken. Choose another.").On("code")
)

// randomCode is uniformly random, so one code says nothing of another.
func randomCode() string {
	const digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	code := make([]byte, 0, codeLength)
	for b := make([]byte, 1); len(code) < codeLength; {
		rand.Read(b)
		if int(b[0]%64) < len(digits) {
			code = append(code, digits[b[0]%64])
		}
	}
	return string(code)
}

// parseCode checks a custom code. Case matters, but not how an accent was typed. It may have inner slashes,
// as one that was imported from Dub or Shlink does.
func parseCode(typed string) (string, error) {
	if err := text.Check("code", typed, MaxCode); err != nil {
		return "", err
	}
	code := norm.NFC.String(typed)
	for i, r := range code {
		inner := i > 0 && i < len(code)-utf8.RuneLen(r)
		allowed := unicode.In(r, unicode.L, unicode.M, unicode.N) || strings.ContainsRune("-_~", r) ||
			r == '.' && inner || r == '/' && inner && !strings.ContainsAny(code[i-1:i]+code[i+1:i+2], "./")
		if !allowed {
			return "", errCode.With("character", "“"+string(r)+"”")
		}
	}
	if code == "import" || code == "export" { // routes beside /links/{code}
		return "", errReserved.With("code", code)
	}
	return code, nil
}
