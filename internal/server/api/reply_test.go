package api

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"pgregory.net/rapid"
)

func TestRepliesMeanWhatTheStandardEncoderWouldWrite(t *testing.T) {
	config := rapid.MakeConfig{Types: map[reflect.Type]*rapid.Generator[any]{
		reflect.TypeFor[time.Time](): rapid.Map(rapid.Int64Range(-1, 1<<42), func(ms int64) any {
			if ms < 0 {
				return time.Time{}
			}
			return time.UnixMilli(ms).UTC()
		}),
		reflect.TypeFor[string](): rapid.OneOf(rapid.String(),
			rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) })).AsAny(),
	}}
	for _, replies := range []*rapid.Generator[any]{
		rapid.MakeCustom[List[Post]](config).AsAny(), rapid.MakeCustom[Order](config).AsAny(),
		rapid.MakeCustom[Link](config).AsAny(),
		rapid.MakeCustom[Notification](config).AsAny(), rapid.MakeCustom[Message](config).AsAny(),
	} {
		for seed := range 200 {
			reply := replies.Example(seed)
			var read [2]any
			for i, format := range []huma.Format{jsonFormat, huma.DefaultJSONFormat} {
				var written bytes.Buffer
				if err := format.Marshal(&written, reply); err != nil {
					t.Fatal(err)
				}
				decoder := json.NewDecoder(&written)
				if decoder.UseNumber(); decoder.Decode(&read[i]) != nil {
					t.Fatalf("seed %d gives no JSON for %+v", seed, reply)
				}
			}
			if !reflect.DeepEqual(read[0], read[1]) {
				t.Fatalf("seed %d:\n%v\nwant\n%v", seed, read[0], read[1])
			}
		}
	}
}
