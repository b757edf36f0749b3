package picture

import (
	"encoding/binary"
	"slices"
)

// chunk is one part of the RIFF container that a WebP comes in.
type chunk struct {
	name string
	body []byte
}

type chunks []chunk

func splitChunks(data []byte) (all chunks, err error) {
	for len(data) >= 8 {
		end := 8 + int64(binary.LittleEndian.Uint32(data[4:]))
		if end > int64(len(data)) {
			return nil, ErrDamaged
		}
		if len(all) > 2*MaxFrames {
			return nil, ErrAnimation
		}
		all = append(all, chunk{string(data[:4]), data[8:end:end]})
		data = data[min(end+end%2, int64(len(data))):]
	}
	return all, nil
}

func (all chunks) only(name string) chunks {
	return slices.DeleteFunc(slices.Clone(all), func(c chunk) bool { return c.name != name })
}

func (all chunks) find(name string) []byte {
	if found := all.only(name); len(found) > 0 {
		return found[0].body
	}
	return nil
}

// pixels keeps the chunks that make up one picture.
func (all chunks) pixels() chunks {
	if lossless := all.find("VP8L"); lossless != nil {
		return chunks{{"VP8L", lossless}}
	}
	lossy := chunk{"VP8 ", all.find("VP8 ")}
	if alpha := all.find("ALPH"); alpha != nil {
		return chunks{{"ALPH", alpha}, lossy}
	}
	return chunks{lossy}
}

func (all chunks) join() (data []byte) {
	for _, c := range all {
		data = binary.LittleEndian.AppendUint32(append(data, c.name...), uint32(len(c.body)))
		data = append(data, c.body...)
		if len(c.body)%2 == 1 {
			data = append(data, 0)
		}
	}
	return data
}

func (all chunks) file() []byte {
	return chunks{{"RIFF", append([]byte("WEBP"), all.join()...)}}.join()
}
