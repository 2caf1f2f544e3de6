package evidence

import (
	"errors"
	"io"
	"os"
	"strings"
	"sync"

	"fineprint.example/fineprint/internal/record"
)

// Spool holds a site's replies and texts in a temporary file, until the crawl's end shows whether they are evidence.
// It is safe for concurrent use.
type Spool struct {
	mu   sync.Mutex
	file *os.File
	end  int64
}

// NewSpool returns an empty spool. Close it.
func NewSpool() (*Spool, error) {
	file, err := os.CreateTemp("", "fineprint-spool-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // where an open file can be removed, even a killed run leaves nothing
	return &Spool{file: file}, nil
}

// AddReply keeps a reply, and returns the way to read it back. A failure to keep it shows there.
func (s *Spool) AddReply(resp *record.Reply) func() (*record.Reply, error) {
	start, length, err := s.add(func(w io.Writer) error { return write(w, resp) })
	rendered := resp.Rendered
	return func() (*record.Reply, error) {
		if err != nil {
			return nil, err
		}
		return read(io.NewSectionReader(s.file, start, length), rendered)
	}
}

// AddText is AddReply for a text.
func (s *Spool) AddText(text string) func() (string, error) {
	start, length, err := s.add(func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
	return func() (string, error) {
		var text strings.Builder
		text.Grow(int(length))
		_, readErr := io.Copy(&text, io.NewSectionReader(s.file, start, length))
		return text.String(), errors.Join(err, readErr)
	}
}

func (s *Spool) add(fill func(io.Writer) error) (start, length int64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := io.NewOffsetWriter(s.file, s.end)
	err = fill(w)
	length, _ = w.Seek(0, io.SeekCurrent) // it only counts
	start, s.end = s.end, s.end+length
	return start, length, err
}

// Close discards the spool.
func (s *Spool) Close() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}
