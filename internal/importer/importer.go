// Package importer moves a blog into the site: its posts, pictures, comments and old addresses. Its subpackages read
// each program's files.
//
// An import reads its source twice. The first time it finds which posts are here already and gives the others their
// ids, so that every link between them can be rewritten. The second time it stores them, in short batches.
package importer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/comment"
	"plaza/internal/feature/media"
	"plaza/internal/feature/post"
	"plaza/internal/feature/redirect"
	"plaza/internal/feature/tier"
	"plaza/internal/importer/internal/store"
	"plaza/internal/importer/source"
	"plaza/internal/infra/db"
	"plaza/internal/infra/fetch"
	"plaza/internal/infra/outbox"
)

// Features are those that an import writes through.
type Features struct {
	Accounts  *account.Service
	Media     *media.Service
	Tiers     *tier.Service
	Posts     *post.Service
	Comments  *comment.Service
	Redirects *redirect.Service
}

// Service runs imports.
type Service struct {
	of      Features
	db      *db.DB
	client  *fetch.Client
	scratch string
}

// New returns the service. It unpacks and downloads files below the folder scratch.
func New(d feature.Deps, features Features, client *fetch.Client, scratch string) *Service {
	d.Takeout.Omit("they hold only keys", "post_origins", "imported_files")
	d.Erasure.Register("import.erase", eraseMember, "post_origins", "imported_files")
	return &Service{of: features, db: d.DB, client: client, scratch: scratch}
}

func eraseMember(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
	q := store.New(tx)
	origins, err := q.EraseOrigins(ctx, member)
	if err != nil {
		return 0, fmt.Errorf("erase the origins of a member's posts: %w", err)
	}
	files, err := q.EraseFiles(ctx, member)
	if err != nil {
		return 0, fmt.Errorf("erase the list of a member's imported files: %w", err)
	}
	return int(origins + files), nil
}

// Request says how to import a source.
type Request struct {
	Author         string // a username
	FetchImages    bool
	DryRun         bool // report, but store and request nothing
	RestoreDeleted bool // import the posts that were deleted on the site again

	Report   func(Note)
	Progress func(done int) // may be nil
}

// run is the state of one import.
type run struct {
	*Service
	Request

	source *source.Source
	author *account.Member
	tiers  []*tier.Tier
	plan   *plan
	tally  Tally

	series      map[string]*series // by folded title
	failedHosts map[string]int     // how often in a row each has not answered
	previewed   map[digest]bool    // the files that a dry run would have stored
	pinned      bool               // an entry has asked for that
	sharedError error              // the last one that was reported

	batch     []*pending
	batchSize int // of its texts
	lastWrite time.Time
}

// Run imports a source in an author's name. It reports what it does with each entry, and goes on after one that it
// must refuse. What it has stored before an error stays, and the next run goes on from there.
func (s *Service) Run(ctx context.Context, from *source.Source, req Request) (Tally, error) {
	ctx = outbox.InBulk(ctx)
	r := &run{
		Service: s, Request: req, source: from,
		series: map[string]*series{}, failedHosts: map[string]int{}, previewed: map[digest]bool{},
	}
	r.Report = func(n Note) {
		n.Detail = s.WithoutTempFolders(n.Detail)
		req.Report(n)
	}
	var err error
	r.author, err = s.findAuthor(ctx, req.Author)
	if err != nil {
		return Tally{}, err
	}
	r.tiers, err = s.of.Tiers.By(ctx, r.author.ID)
	if err != nil {
		return Tally{}, fmt.Errorf("list the author's tiers: %w", err)
	}
	defer s.client.Close()

	for _, step := range []func(context.Context) error{r.makePlan, r.addEntries, r.flush, r.addRedirects} {
		err := step(ctx)
		if err != nil {
			return r.tally, err
		}
	}
	r.reportDeadLinks()
	return r.tally, nil
}

func (s *Service) findAuthor(ctx context.Context, name string) (*account.Member, error) {
	author, err := s.of.Accounts.Find(ctx, name)
	if errors.Is(err, fault.ErrNotFound) {
		if _, err := s.of.Accounts.FindAnyone(ctx, name); err == nil {
			return nil, fmt.Errorf("the member %q is banned or not active", name)
		}
		return nil, fmt.Errorf("there is no member named %q; make one with `plaza user add`", name)
	}
	if err != nil {
		return nil, fmt.Errorf("find the author: %w", err)
	}
	return author, nil
}

var errSourceChanged = errors.New("the files changed during the import; run it again")

func (r *run) addEntries(ctx context.Context) error {
	done := 0
	for entry, err := range r.source.Entries {
		err = errors.Join(err, ctx.Err())
		if err != nil {
			return err
		}
		if done == len(r.plan.items) || !r.plan.items[done].describes(entry) {
			return errSourceChanged
		}
		p := &pending{item: r.plan.items[done], entry: entry}
		err = r.prepare(ctx, p)
		if err != nil {
			return fmt.Errorf("import %s: %w", p.note(Failed, "").Place(), err)
		}
		err = r.enqueue(ctx, p)
		if err != nil {
			return err
		}
		done++
		if r.Progress != nil {
			r.Progress(done)
		}
	}
	return nil
}

// isRefusal tells what is wrong with an entry from what is wrong with the site.
func isRefusal(err error) bool {
	kind := fault.From(err).Kind
	return err != nil && (kind == fault.Invalid || kind == fault.TooLarge || kind == fault.Conflict)
}
