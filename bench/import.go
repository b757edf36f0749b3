package bench

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const (
	importMemoryTarget = 300 // MB
	importGrowthTarget = 12  // times as long, for ten times the posts
	importWaitTarget   = 500 // ms
)

// measureImport imports a tenth of a WordPress export's posts and then all of them, as two blogs by two authors, while
// a third member writes.
func measureImport(s *site, r *report) {
	slog.Info("writing the exports", "megabytes", s.Megabytes)
	whole := writeWXR(filepath.Join(s.dir, "whole.xml"), "whole", func(_, bytes int) bool {
		return bytes >= s.Megabytes*1e6
	})
	tenth := writeWXR(filepath.Join(s.dir, "tenth.xml"), "tenth", func(posts, _ int) bool {
		return posts >= whole.posts/10
	})
	r.printf("posts\texport\tseconds\tpeak memory (target: %d MB)\twrites\tp99 ms\tlongest ms (target: %d)\t",
		importMemoryTarget, importWaitTarget)
	var took [2]float64
	for i, export := range []wxr{tenth, whole} {
		s.drain()
		slog.Info("importing", "posts", export.posts)
		var peak float64
		var waits timings
		write := func(n int) {
			s.renewTokens()
			writer, path := s.members[2], s.posts[n%len(s.posts)].path()+"/comments"
			waits.time(func() {
				s.do(writer, "POST "+path, object{"body": fmt.Sprint(writer.remark, i, n)}, http.StatusCreated)
			})
		}
		author := s.members[i].username
		s.during(func() { took[i], peak = s.importWXR(author, export) }, loop{time.Second / 20, write})
		longest := waits.percentile(1)
		r.row(fmt.Sprint(export.posts), peak >= importMemoryTarget || longest >= importWaitTarget,
			"\t%.0f MB\t%.1f\t%.0f MB\t%d\t%.0f\t%.0f\t",
			float64(export.bytes)/1e6, took[i], peak, len(waits), waits.percentile(0.99), longest)
	}
	growth := took[1] / took[0]
	r.row("ten times the posts", growth > importGrowthTarget, " took %.1f times as long (target: %d)",
		growth, importGrowthTarget)
}

// importWXR returns how many seconds the command took, and its peak of resident megabytes. All of the export must come.
func (s *site) importWXR(author string, export wxr) (took, peak float64) {
	cmd := exec.CommandContext(s.ctx, s.Binary, "import", "posts", "--author", author, export.path)
	var out bytes.Buffer
	cmd.Env, cmd.Stdout, cmd.Stderr = s.nodes[0].env, &out, &out
	began := time.Now()
	check(cmd.Start(), "starting the import")
	status := fmt.Sprintf("/proc/%d/status", cmd.Process.Pid)
	var err error
	s.during(func() {
		err = cmd.Wait()
		took = time.Since(began).Seconds()
	}, loop{time.Second / 50, func(int) {
		text, _ := os.ReadFile(status) // it is gone once the command has ended
		kibibytes, _ := numberAfter(text, "VmHWM:")
		peak = max(peak, kibibytes*1024/1e6)
	}})
	want := fmt.Sprintf("Imported %d posts and 0 drafts", export.posts)
	comments := fmt.Sprintf(" %d comment", export.comments)
	if err != nil || !bytes.Contains(out.Bytes(), []byte(want)) ||
		!bytes.Contains(bytes.ReplaceAll(out.Bytes(), []byte(","), nil), []byte(comments)) {
		fatalf("the import should say %q and %q (%v), and ends:\n%s", want, comments, err,
			out.Bytes()[max(0, out.Len()-2<<10):])
	}
	if peak == 0 {
		fatalf("reading the importer's memory use needs Linux")
	}
	return took, peak
}
