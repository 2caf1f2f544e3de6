package browser

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

var errGone = errors.New("it ended unexpectedly")

// conn routes DevTools messages by session. Package chromedp's own router cannot serve here: it drops those of
// frames and workers, which must be set up before their first script runs.
type conn struct {
	transport chromedp.Transport
	writing   sync.Mutex
	lost      chan struct{} // closed when nothing more can be read

	mu        sync.Mutex
	lastID    int64
	replies   map[int64]chan *cdproto.Message
	listeners map[target.SessionID]*func(*cdproto.Message)
}

func newConn(transport chromedp.Transport) *conn {
	c := &conn{
		transport: transport,
		lost:      make(chan struct{}),
		replies:   map[int64]chan *cdproto.Message{},
		listeners: map[target.SessionID]*func(*cdproto.Message){},
	}
	go c.read()
	return c
}

func (c *conn) read() {
	defer close(c.lost)
	for {
		message := new(cdproto.Message)
		if c.transport.Read(context.Background(), message) != nil {
			return
		}
		c.mu.Lock()
		reply, listener := c.replies[message.ID], c.listeners[message.SessionID]
		delete(c.replies, message.ID)
		c.mu.Unlock()
		if reply != nil {
			reply <- message
		} else if listener != nil && message.Method != "" {
			(*listener)(message)
		}
	}
}

func (c *conn) gone() bool {
	select {
	case <-c.lost:
		return true
	default:
		return false
	}
}

// session addresses a tab, frame or worker; with no id, the browser itself.
type session struct {
	*conn
	id target.SessionID
}

// listen passes the session's events to listener, in order, until ctx ends. The listener must not wait for a reply.
func (s session) listen(ctx context.Context, listener func(*cdproto.Message)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners[s.id] = &listener
	context.AfterFunc(ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.listeners[s.id] == &listener { // a window may have its next page by now
			delete(s.listeners, s.id)
		}
	})
}

// call sends a command and waits for its result.
func call[P, R any](ctx context.Context, s session, command cdp.Command[P, R], params P) (result R, err error) {
	encoded, err := jsonv2.Marshal(params, chromedp.DefaultMarshalOptions)
	if err != nil {
		return result, err
	}
	reply := make(chan *cdproto.Message, 1)
	s.mu.Lock()
	s.lastID++
	id := s.lastID
	s.replies[id] = reply
	s.mu.Unlock()

	// A write blocks for good once a hung browser's pipe is full.
	go func() {
		s.writing.Lock()
		defer s.writing.Unlock()
		message := &cdproto.Message{ID: id, SessionID: s.id, Method: cdproto.MethodType(command.Method), Params: encoded}
		if s.transport.Write(ctx, message) != nil {
			s.transport.Close()
		}
	}()

	select {
	case <-ctx.Done():
		return result, context.Cause(ctx)
	case <-s.lost:
		return result, errGone
	case message := <-reply:
		if message.Error != nil {
			return result, fmt.Errorf("%s: %w", command.Method, message.Error)
		}
		return decode[R](message.Result)
	}
}

func decode[T any](encoded jsonv2.Value) (value T, err error) {
	err = jsonv2.Unmarshal(encoded, &value, chromedp.DefaultUnmarshalOptions)
	return value, err
}

// isRefusal reports whether a browser that works turned a command down.
func isRefusal(err error) bool {
	var refusal *cdproto.Error
	return errors.As(err, &refusal)
}

// step is a command whose result is of no interest.
type step func(context.Context, session) error

func do[P, R any](command cdp.Command[P, R], params P) step {
	return func(ctx context.Context, s session) error {
		_, err := call(ctx, s, command, params)
		return err
	}
}

// run takes the steps in order, up to the first error.
func (s session) run(ctx context.Context, steps ...step) error {
	for _, step := range steps {
		if err := step(ctx, s); err != nil {
			return err
		}
	}
	return nil
}
