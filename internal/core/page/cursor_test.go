package page

import (
	"bytes"
	"encoding/base64"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
)

func newCodec(t testing.TB, keyByte byte) *Codec {
	t.Helper()
	codec, err := NewCodec(bytes.Repeat([]byte{keyByte}, 32))
	if err != nil {
		t.Fatal(err)
	}
	return codec
}

func TestACursorOpensWhereverTheKeyIsTheSame(t *testing.T) {
	var low, high int64
	err := newCodec(t, 1).Open("list", newCodec(t, 1).Seal("list", math.MinInt64, math.MaxInt64), &low, &high)
	if low != math.MinInt64 || high != math.MaxInt64 || err != nil {
		t.Errorf("got %d, %d, %v", low, high, err)
	}
}

func TestCursorsDoNotShowThatTwoPositionsAreEqual(t *testing.T) {
	codec := newCodec(t, 1)
	if a, b := codec.Seal("list", 7), codec.Seal("list", 7); a == b {
		t.Errorf("both are %s", a)
	}
}

func TestForgedAndForeignCursorsAreRefused(t *testing.T) {
	codec := newCodec(t, 1)
	good := codec.Seal("list", 7, 8)
	bad := []string{
		codec.Seal("other list", 7, 8), newCodec(t, 2).Seal("list", 7, 8), codec.Seal("list", 7),
		"not base64!", good + "A", strings.Repeat("A", 1<<20),
	}
	for end := range len(good) {
		bad = append(bad, good[:end])
	}
	sealed, err := base64.RawURLEncoding.DecodeString(good)
	if err != nil {
		t.Fatal(err)
	}
	for bit := range 8 * len(sealed) {
		forged := bytes.Clone(sealed)
		forged[bit/8] ^= 1 << (bit % 8)
		bad = append(bad, base64.RawURLEncoding.EncodeToString(forged))
	}
	for _, cursor := range bad {
		if err := codec.Open("list", cursor, new(int64), new(int64)); !errors.Is(err, ErrCursor) {
			t.Errorf("%.80q: %v", cursor, err)
		}
	}
}

func FuzzOnlyAnIssuedCursorOpens(f *testing.F) {
	codec := newCodec(f, 1)
	f.Add("list", codec.Seal("list", 7))
	f.Add("other", codec.Seal("list", 7))
	f.Add("list", "AAAA")
	f.Fuzz(func(t *testing.T, scope, cursor string) {
		var value int64
		err := codec.Open(scope, cursor, &value)
		if issued := err == nil && scope == "list" && value == 7; !issued && !errors.Is(err, ErrCursor) {
			t.Errorf("opened as %d, %v", value, err)
		}
	})
}

func FuzzACursorHoldsItsValuesUntilOneBitChanges(f *testing.F) {
	codec := newCodec(f, 1)
	f.Add("list", int64(0), int64(math.MinInt64), uint(0))
	f.Add("", int64(math.MaxInt64), int64(-1), uint(300))
	f.Fuzz(func(t *testing.T, scope string, rank, id int64, bit uint) {
		cursor := codec.Seal(scope, rank, id)
		if got, err := codec.Values(scope, cursor); err != nil || !slices.Equal(got, []int64{rank, id}) {
			t.Fatalf("got %v, %v", got, err)
		}
		changed := []byte(cursor)
		changed[bit/8%uint(len(changed))] ^= 1 << (bit % 8)
		if got, err := codec.Values(scope, string(changed)); !errors.Is(err, ErrCursor) {
			t.Errorf("%q, made from %q, opens as %v, %v", changed, cursor, got, err)
		}
	})
}
