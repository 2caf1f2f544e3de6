package evidence

import (
	"errors"
	"io"
	"os"
	"sync"

	"fineprint.example/fineprint/internal/record"
)

// Spool holds a site's responses in a temporary file until the crawl's end shows whether they are evidence.
type Spool struct {
	mu    sync.Mutex
	file  *os.File
	end   int64
	spans map[spooled]span
	err   error
}

type spooled struct {
	page     string
	rendered bool
}

type span struct{ start, length int64 }

// NewSpool returns an empty spool. Close it.
func NewSpool() (*Spool, error) {
	file, err := os.CreateTemp("", "fineprint-spool-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // where an open file can be removed, even a killed run leaves nothing
	return &Spool{file: file, spans: map[spooled]span{}}, nil
}

// Add keeps a page's response. It is safe for concurrent use; a failure shows in Response.
func (s *Spool) Add(page string, resp *record.Response) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := write(s.file, resp)
	end, seekErr := s.file.Seek(0, io.SeekCurrent)
	if s.err == nil {
		s.err = errors.Join(err, seekErr)
	}
	s.spans[spooled{page, resp.Rendered}], s.end = span{s.end, end - s.end}, end
}

// Response returns what Add was given, or ErrNotKept.
func (s *Spool) Response(page string, rendered bool) (*record.Response, error) {
	at, kept := s.spans[spooled{page, rendered}]
	switch {
	case s.err != nil:
		return nil, s.err
	case !kept:
		return nil, ErrNotKept
	}
	return read(io.NewSectionReader(s.file, at.start, at.length), rendered)
}

// Close discards the spool.
func (s *Spool) Close() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}
