package keyring

import (
	"bytes"
	"errors"
	"reflect"
	"sync"
	"testing"

	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
)

const secret = "a secret of the site"

func newDatabase(t *testing.T) *db.DB { return dbtest.Open(t, dbtest.Options(t, new(dbtest.Clock))) }

// keyOf opens the ring afresh, as a process does when it starts.
func keyOf(t *testing.T, database *db.DB, secret, purpose string) Key {
	t.Helper()
	ring, err := Open(t.Context(), database, secret)
	if err != nil {
		t.Fatal(err)
	}
	key, err := ring.Key(t.Context(), purpose, Random)
	if err != nil {
		t.Fatal(err)
	}
	return key
}

func storedPlainly(t *testing.T, database *db.DB, key Key) bool {
	t.Helper()
	var stored []byte
	err := database.QueryRowContext(t.Context(), "SELECT material FROM keys WHERE key_id = $1", key.ID).Scan(&stored)
	if err != nil {
		t.Fatal(err)
	}
	return bytes.Contains(stored, key.Material)
}

func TestEachPurposeKeepsItsOwnKey(t *testing.T) {
	for _, secret := range []string{"", secret} {
		database := newDatabase(t)
		first, other := keyOf(t, database, secret, "cursor"), keyOf(t, database, secret, "token")
		again := keyOf(t, database, secret, "cursor")
		if !reflect.DeepEqual(first, again) || len(first.Material) != 32 {
			t.Errorf("got %v and then %v", first, again)
		}
		if first.ID == other.ID || bytes.Equal(first.Material, other.Material) {
			t.Error("two purposes share a key")
		}
		if plain := storedPlainly(t, database, first); plain != (secret == "") {
			t.Errorf("with the secret %q, stored plainly: %t", secret, plain)
		}
	}
}

func TestASecretSetLaterEncryptsTheSameKeysAndIsThenRequired(t *testing.T) {
	database := newDatabase(t)
	before := keyOf(t, database, "", "cursor")
	after := keyOf(t, database, secret, "cursor")
	if !reflect.DeepEqual(before, after) || storedPlainly(t, database, after) {
		t.Errorf("got %v and then %v", before, after)
	}
	for given, want := range map[string]error{"": ErrSecretMissing, "another": ErrSecretWrong} {
		if _, err := Open(t.Context(), database, given); !errors.Is(err, want) {
			t.Errorf("with %q: %v", given, err)
		}
	}
	if after := keyOf(t, database, secret, "cursor"); !reflect.DeepEqual(before, after) {
		t.Error("a refused secret changed the key")
	}
}

func TestConcurrentNodesEndUpWithOneKey(t *testing.T) {
	ring, err := Open(t.Context(), newDatabase(t), secret)
	if err != nil {
		t.Fatal(err)
	}
	keys := make([]Key, 4)
	var generating, nodes sync.WaitGroup
	generating.Add(len(keys))
	for i := range keys {
		nodes.Go(func() {
			var err error
			keys[i], err = ring.Key(t.Context(), "cursor", func() ([]byte, error) {
				generating.Done()
				generating.Wait() // all have found that there is none
				return Random()
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	nodes.Wait()
	for _, key := range keys[1:] {
		if !reflect.DeepEqual(key, keys[0]) {
			t.Errorf("got %v and %v", keys[0], key)
		}
	}
}
