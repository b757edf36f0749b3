package video

import (
	"bufio"
	"bytes"
	"io"
)

// Besides pictures, H.264 carries units of other kinds, where encoders and cameras leave settings, dates and places.

// unitFilter is the same rule as isNeededUnit, for ffmpeg.
const unitFilter = "filter_units=pass_types=1-5|7-11"

// isNeededUnit admits slices, parameter sets and delimiters.
func isNeededUnit(header byte) bool {
	const supplemental, lastDelimiter = 6, 11
	kind := header & 0x1f
	return kind >= 1 && kind <= lastDelimiter && kind != supplemental
}

// copyWithoutMetadata copies a run of H.264 samples, whose units each start with their length. It overwrites those that
// are not kept, so that every sample keeps its size.
func copyWithoutMetadata(w io.Writer, r *bufio.Reader, size int64, lengthBytes int) error {
	for size > 0 {
		head, err := r.Peek(int(min(int64(lengthBytes+1), size)))
		if err != nil {
			return err
		}
		if len(head) < lengthBytes {
			return ErrDamaged
		}
		var length int64
		for _, digit := range head[:lengthBytes] {
			length = length<<8 | int64(digit)
		}
		size -= int64(lengthBytes) + length
		if size < 0 {
			return ErrDamaged
		}
		if length < minFiller || isNeededUnit(head[lengthBytes]) {
			_, err = io.CopyN(w, r, int64(lengthBytes)+length)
		} else {
			err = blankUnit(w, r, lengthBytes, length)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// minFiller is the shortest unit that blankUnit can write. A shorter one has no room for metadata.
const minFiller = 4

// blankUnit replaces a unit with a supplemental one that holds only filler messages (H.264, D.1.4).
func blankUnit(w io.Writer, r *bufio.Reader, lengthBytes int, length int64) error {
	const supplemental, fillerPayload, stopBit, longest = 6, 3, 0x80, 200
	_, err := io.CopyN(w, r, int64(lengthBytes))
	if err != nil {
		return err
	}
	_, err = io.CopyN(io.Discard, r, length)
	if err != nil {
		return err
	}
	piece, filler := []byte{supplemental}, bytes.Repeat([]byte{0xff}, longest)
	for left := length - 2; left > 0; piece = piece[:0] {
		message := min(left, longest)
		if left-message == 1 { // a message takes two bytes at least
			message--
		}
		left -= message
		piece = append(append(piece, fillerPayload, byte(message-2)), filler[:message-2]...)
		if left == 0 {
			piece = append(piece, stopBit)
		}
		_, err = w.Write(piece)
		if err != nil {
			return err
		}
	}
	return nil
}
