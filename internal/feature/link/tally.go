package link

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"

	"plaza/internal/core/traffic"
)

// ExactVisitors a day are counted one by one. Beyond that, the smallest that many
// hashes give an estimate that is typically within 2%.
const ExactVisitors = 2048

// tally is the clicks of some span of time.
type tally struct {
	clicks, bots, visitors int64
	hashes                 []uint32 // of visitors
	detail
}

// detail breaks people's clicks down. Its JSON is stored.
type detail struct {
	Referrers map[string]int64 `json:"r,omitempty"`
	Devices   map[string]int64 `json:"v,omitempty"`
	Browsers  map[string]int64 `json:"b,omitempty"`
	Countries map[string]int64 `json:"c,omitempty"`
}

func (d detail) all() [4]map[string]int64 {
	return [4]map[string]int64{d.Referrers, d.Devices, d.Browsers, d.Countries}
}

func newTally() *tally {
	return &tally{detail: detail{map[string]int64{}, map[string]int64{}, map[string]int64{}, map[string]int64{}}}
}

func (t *tally) count(k kind, visitor uint32) {
	if k.Bot {
		t.bots++
		return
	}
	t.clicks++
	t.hashes = append(t.hashes, visitor)
	t.Referrers[k.Referrer]++
	t.Devices[k.Device]++
	t.Browsers[k.Browser]++
	if k.Country != "" {
		t.Countries[k.Country]++
	}
}

// add counts a stored period in, but for its visitors.
func (t *tally) add(clicks, bots int64, encoded string) error {
	var stored detail
	if err := json.Unmarshal([]byte(encoded), &stored); err != nil {
		return err
	}
	t.clicks += clicks
	t.bots += bots
	for i, counts := range stored.all() {
		for name, n := range counts {
			t.all()[i][name] += n
		}
	}
	return nil
}

func (t *tally) encode() (string, error) {
	t.trim()
	encoded, err := json.Marshal(t.detail)
	return string(encoded), err
}

func (t *tally) trim() {
	for _, counts := range t.all() {
		traffic.Trim(counts)
	}
}

// sketch adds hashes to a stored set of the smallest, and says how many distinct ones there were.
func sketch(stored []byte, hashes []uint32) (next []byte, distinct int64) {
	for hash := range slices.Chunk(stored, 4) {
		hashes = append(hashes, binary.BigEndian.Uint32(hash))
	}
	slices.Sort(hashes)
	hashes = slices.Compact(hashes)
	distinct = int64(len(hashes))
	if distinct > ExactVisitors {
		hashes = hashes[:ExactVisitors]
		distinct = max(distinct, (ExactVisitors-1)*math.MaxUint32/int64(hashes[ExactVisitors-1]))
	}
	for _, hash := range hashes {
		next = binary.BigEndian.AppendUint32(next, hash)
	}
	return next, distinct
}
