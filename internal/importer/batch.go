package importer

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/feature/account"
	"plaza/internal/feature/comment"
	"plaza/internal/importer/internal/store"
	"plaza/internal/importer/source"
	"plaza/internal/infra/db"
)

// A transaction stays short, because members' writes wait for it.
const (
	batchPosts = 50
	batchBytes = 512 << 10
	batchRows  = 200
)

// writePause follows each transaction. On SQLite a waiting server polls for the lock, and would miss a shorter gap.
const writePause = 10 * time.Millisecond

var errStoredMeanwhile = errors.New("another import has stored it")

var errAuthorGone = errors.New("the author has been banned or deleted meanwhile")

// write locks the author first, so that a member who is being deleted gets nothing that their erasure would miss.
func (r *run) write(ctx context.Context, fn func(*db.Tx) error) error {
	time.Sleep(writePause - time.Since(r.lastWrite))
	defer func() { r.lastWrite = time.Now() }()
	return r.db.Write(ctx, func(tx *db.Tx) error {
		err := r.of.Accounts.Lock(ctx, tx, r.author.ID)
		if err != nil {
			return fmt.Errorf("lock the author: %w", err)
		}
		hidden, err := account.HiddenIn(ctx, tx, r.author.ID, tx.Now())
		if err != nil {
			return err
		}
		if hidden {
			return errAuthorGone
		}
		return fn(tx)
	})
}

func (r *run) enqueue(ctx context.Context, p *pending) error {
	r.batch = append(r.batch, p)
	r.batchSize += len(p.text.Body)
	for _, c := range p.comments {
		r.batchSize += len(c.Body)
	}
	p.text, p.entry.Text, p.entry.Post.Wordings = source.Text{}, nil, nil
	if len(r.batch) < batchPosts && r.batchSize < batchBytes {
		return nil
	}
	return r.flush(ctx)
}

// flush stores the batch, and only then reports it.
func (r *run) flush(ctx context.Context) error {
	batch := r.batch
	r.batch, r.batchSize = nil, 0
	if !r.DryRun {
		err := r.storePosts(ctx, slices.DeleteFunc(slices.Clone(batch), (*pending).isStored))
		if err != nil {
			return fmt.Errorf("save the posts: %w", err)
		}
	}
	var comments []comment.Guest
	for _, p := range batch {
		r.report(p)
		if p.outcome.Kind != Failed {
			comments = append(comments, p.comments...)
		}
	}
	if r.DryRun {
		r.tally.Comments += len(comments)
		return nil
	}
	err := r.storeComments(ctx, comments)
	if err != nil {
		return fmt.Errorf("save the comments: %w", err)
	}
	return r.arrangeSeries(ctx)
}

// isStored reports whether an entry needs no write.
func (p *pending) isStored() bool {
	if p.post == nil || !p.same {
		return p.post == nil
	}
	return len(p.files) == 0 && reflect.DeepEqual(p.record, p.item.origin.record())
}

// storePosts uses one transaction. If that is refused, it stores each post by itself to find which.
func (r *run) storePosts(ctx context.Context, posts []*pending) error {
	if len(posts) == 0 {
		return nil
	}
	err := r.write(ctx, func(tx *db.Tx) error {
		for _, p := range posts {
			err := r.storePost(ctx, tx, p)
			if err != nil {
				return err
			}
		}
		return nil
	})
	p := posts[0]
	switch {
	case !isRefusal(err) && !errors.Is(err, errStoredMeanwhile):
		return err
	case len(posts) > 1:
		for i := range posts {
			err := r.storePosts(ctx, posts[i:i+1])
			if err != nil {
				return err
			}
		}
	case errors.Is(err, errStoredMeanwhile):
		p.outcome = Note{}
	case errors.Is(err, fault.ErrStale) && p.post.Old != nil:
		p.outcome = p.note(LeftAlone, "it was edited on the site")
	default:
		p.outcome = p.note(Failed, err.Error())
	}
	return nil
}

func (r *run) storePost(ctx context.Context, tx *db.Tx, p *pending) error {
	q := store.New(tx)
	recorded, err := q.Record(ctx, p.record)
	if err != nil {
		return fmt.Errorf("store the post's origin: %w", err)
	}
	if recorded == 0 {
		return errStoredMeanwhile
	}
	for key, upload := range p.files {
		err := q.PutUpload(ctx, store.PutUploadParams{AuthorID: r.author.ID, Digest: key[:], UploadID: upload})
		if err != nil {
			return fmt.Errorf("store which uploads the post uses: %w", err)
		}
	}
	if p.same {
		return nil
	}
	return r.of.Posts.StoreImport(ctx, tx, p.post)
}

func (r *run) storeComments(ctx context.Context, comments []comment.Guest) error {
	for chunk := range slices.Chunk(comments, batchRows) {
		added := 0
		err := r.write(ctx, func(tx *db.Tx) error {
			added = 0
			for _, c := range chunk {
				fresh, err := r.of.Comments.StoreGuest(ctx, tx, c)
				if err != nil && !errors.Is(err, fault.ErrNotFound) { // its post may have been deleted meanwhile
					return err
				}
				if fresh {
					added++
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		r.tally.Comments += added
	}
	return nil
}
