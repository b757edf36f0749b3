package ops

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"filippo.io/age"

	"plaza/internal/feature/upkeep"
	"plaza/internal/infra/datadir"
	"plaza/internal/infra/db"
	"plaza/internal/ops/archive"
)

// store packs a frozen site straight into its place, and reads it back. The server has none of the recipients' secret
// keys, so for that it adds a key of its own, which it forgets afterwards.
func store(
	ctx context.Context, to place, run upkeep.Run, label archive.Label, frozen string, about int64,
	recipients []age.Recipient,
) (size int64, err error) {
	var own age.Identity
	if len(recipients) > 0 {
		own, recipients, err = withOwnKey(recipients)
		if err != nil {
			return 0, fmt.Errorf("make a key: %w", err)
		}
	}
	reader, writer := io.Pipe()
	written, packed := sha256.New(), make(chan error, 1)
	go func() {
		err := pack(ctx, io.MultiWriter(written, writer), label, frozen, recipients)
		writer.CloseWithError(err)
		packed <- err
	}()
	err = to.put(ctx, run.Name, reader, about)
	reader.CloseWithError(errors.New("the place has stopped reading"))
	if packErr := <-packed; err == nil {
		err = packErr
	}
	if err != nil {
		return 0, fmt.Errorf("write %s: %w", run.Name, err)
	}
	size, err = readBack(ctx, to, run.Name, written.Sum(nil), own)
	if err != nil {
		return 0, fmt.Errorf("read %s back: %w", run.Name, err)
	}
	return size, nil
}

// withOwnKey makes a post-quantum key beside such keys, since age does not mix the two kinds.
func withOwnKey(recipients []age.Recipient) (age.Identity, []age.Recipient, error) {
	recipients = slices.Clone(recipients)
	if _, isHybrid := recipients[0].(*age.HybridRecipient); isHybrid {
		own, err := age.GenerateHybridIdentity()
		if err != nil {
			return nil, nil, err
		}
		return own, append(recipients, own.Recipient()), nil
	}
	own, err := age.GenerateX25519Identity()
	if err != nil {
		return nil, nil, err
	}
	return own, append(recipients, own.Recipient()), nil
}

func pack(ctx context.Context, w io.Writer, label archive.Label, frozen string, recipients []age.Recipient) error {
	write := func(w io.Writer) error {
		buffered := bufio.NewWriterSize(w, 256<<10) // gzip writes a few hundred bytes at a time
		err := archive.Pack(ctx, buffered, label, os.DirFS(frozen), func(int) {}, db.FileName, datadir.Media)
		if err != nil {
			return err
		}
		return buffered.Flush()
	}
	if len(recipients) == 0 {
		return write(w)
	}
	encrypted, err := age.Encrypt(w, recipients...)
	if err != nil {
		return err
	}
	if err := write(encrypted); err != nil {
		return err
	}
	return encrypted.Close()
}

func readBack(ctx context.Context, from place, name string, checksum []byte, key age.Identity) (int64, error) {
	file, err := from.open(ctx, name)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	read, size := sha256.New(), new(counter)
	content := io.TeeReader(file, io.MultiWriter(read, size))
	if key != nil {
		content, err = age.Decrypt(content, key)
		if err != nil {
			return 0, err
		}
	}
	if err := archive.Verify(ctx, content); err != nil {
		return 0, err
	}
	if !bytes.Equal(read.Sum(nil), checksum) {
		return 0, errors.New("it differs from what was written")
	}
	return int64(*size), nil
}

type counter int64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}
