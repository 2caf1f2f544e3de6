package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
)

const (
	uploadPack  = "git-upload-pack"
	receivePack = "git-receive-pack"

	// maxSession keeps a server that stops answering from holding up a run, and every run after it, for good.
	maxSession = 30 * time.Minute
)

// link is a way to reach a server's services.
type link interface {
	open(ctx context.Context, service string) (session, error)
}

// session is one use of a service: an advertisement, then at most one request.
type session interface {
	// advertisement may return the earlier one, if there is one and the server does not insist on sending it again.
	advertisement(earlier *advertisement) (*advertisement, error)
	// send makes the request, whose pack may be nil, and returns the reply.
	send(lines []byte, pack *io.SectionReader) (io.Reader, error)
	// close returns the error that ended the session, with anything the link can add to it.
	close(err error) error
}

// smartPeer speaks version 0 of Git's pack protocol, which every server has.
type smartPeer struct{ link link }

func (p smartPeer) use(ctx context.Context, service string, earlier *advertisement, fn func(session, *advertisement) error) error {
	ctx, cancel := context.WithTimeout(ctx, maxSession)
	defer cancel()
	s, err := p.link.open(ctx, service)
	if err != nil {
		return err
	}
	ad, err := s.advertisement(earlier)
	if err == nil {
		err = fn(s, ad)
	}
	return s.close(err)
}

func (p smartPeer) list(ctx context.Context) (ad *advertisement, err error) {
	err = p.use(ctx, uploadPack, nil, func(_ session, now *advertisement) error {
		ad = now
		return nil
	})
	return ad, err
}

// readAdvertisement reads up to the flush packet that ends the refs. It never takes a cut-off list for a whole one.
func readAdvertisement(r io.Reader) (*advertisement, error) {
	ad := &advertisement{Listing: Listing{Refs: map[string]ID{}}}
	lines := pktline.NewScanner(r)
	for lines.Scan() {
		if len(lines.Bytes()) == 0 {
			return ad, nil
		}
		line, capabilities, first := strings.Cut(strings.TrimSuffix(string(lines.Bytes()), "\n"), "\x00")
		if strings.HasPrefix(line, "# service=") {
			lines.Scan() // its flush packet
			continue
		}
		if first {
			ad.capabilities = strings.Fields(capabilities)
		}
		if ad.can("object-format=sha256") && first {
			return nil, errSHA256
		}
		for capability := range strings.FieldsSeq(capabilities) {
			if head, ok := strings.CutPrefix(capability, "symref=HEAD:"+branchPrefix); ok {
				ad.Head = head
			}
		}
		if id, name, _ := strings.Cut(line, " "); checkRefName(name) == nil {
			if _, err := parseID(ID(id)); err != nil {
				return nil, err
			}
			ad.Refs[name] = ID(id)
		}
	}
	return nil, fmt.Errorf("reading the list of refs: %w", cmp.Or(lines.Err(), io.ErrUnexpectedEOF))
}

// request collects pkt-lines.
type request struct{ bytes.Buffer }

func (r *request) line(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	fmt.Fprintf(r, "%04x%s", len(text)+4, text)
}

func (r *request) flush() { r.Write(pktline.FlushPkt) }

// choose returns those of the capabilities that the server has, each after a space.
func (a *advertisement) choose(capabilities ...string) string {
	return " " + strings.Join(slices.DeleteFunc(capabilities, func(c string) bool { return !a.can(c) }), " ")
}

func (p smartPeer) fetch(ctx context.Context, into *Store, earlier *advertisement, makePlan func(*advertisement) (fetchPlan, error)) error {
	if earlier != nil && len(earlier.capabilities) == 0 {
		earlier = nil // an empty repository names none
	}
	return p.use(ctx, uploadPack, earlier, func(s session, ad *advertisement) error {
		plan, err := makePlan(ad)
		if err != nil {
			return err
		}
		if !ad.can("side-band-64k") {
			return errors.New("the remote is empty, or its server is too old")
		}
		reply, err := s.send(plan.encode(ad), nil)
		if err != nil {
			return err
		}
		return into.receive(&bandReader{lines: pktline.NewScanner(reply)}, true)
	})
}

func (plan fetchPlan) encode(ad *advertisement) []byte {
	var r request
	// Only for a thin pack does git leave out the content that a shallow client has under other commits.
	capabilities := ad.choose("side-band-64k", "ofs-delta", "thin-pack", "shallow", "no-progress")
	for _, h := range plan.want {
		r.line("want %s%s\n", h, capabilities)
		capabilities = ""
	}
	for _, h := range plan.shallow {
		r.line("shallow %s\n", h)
	}
	if ad.can("shallow") && (plan.depth > 0 || len(plan.shallow) > 0) {
		// The largest depth of all would mean the history of every shallow commit, wanted or not.
		const whole = math.MaxInt32 - 1
		r.line("deepen %d\n", min(cmp.Or(plan.depth, whole), whole))
	}
	r.flush()
	for _, h := range plan.have {
		r.line("have %s\n", h)
	}
	r.line("done\n")
	return r.Bytes()
}

// bandReader reads the data channel of a side-band stream, and keeps the start of what the server printed. It skips
// the acknowledgements and shallow lines before a pack: the pack itself shows what was sent.
type bandReader struct {
	lines   *pktline.Scanner
	data    []byte
	started bool
	printed []byte
}

func (b *bandReader) Read(p []byte) (int, error) {
	const maxPrinted = 4 << 10
	for len(b.data) == 0 {
		if !b.lines.Scan() {
			return 0, cmp.Or(b.lines.Err(), io.ErrUnexpectedEOF)
		}
		switch line := b.lines.Bytes(); {
		case len(line) == 0 && b.started:
			return 0, io.EOF
		case len(line) == 0:
		case sideband.Channel(line[0]) == sideband.PackData:
			b.data, b.started = line[1:], true
		case sideband.Channel(line[0]) == sideband.ProgressMessage:
			b.printed = append(b.printed, line[1:min(len(line), 1+maxPrinted-len(b.printed))]...)
		case sideband.Channel(line[0]) == sideband.ErrorMessage:
			return 0, fmt.Errorf("the server gave up: %s", bytes.TrimSpace(slices.Concat(b.printed, line[1:])))
		}
	}
	n := copy(p, b.data)
	b.data = b.data[n:]
	return n, nil
}

func (p smartPeer) push(ctx context.Context, makePlan func(*advertisement) (pushPlan, error)) error {
	return p.use(ctx, receivePack, nil, func(s session, ad *advertisement) error {
		plan, err := makePlan(ad)
		if err != nil || len(plan.updates) == 0 {
			return err
		}
		if !ad.can("report-status") || !ad.can("side-band-64k") {
			return errors.New("the server is too old to report how a push went")
		}
		var r request
		capabilities := "\x00" + ad.choose("report-status", "side-band-64k", "atomic", "quiet")
		for _, u := range plan.updates {
			r.line("%s %s %s%s", wireID(u.Old), wireID(u.New), u.Name, capabilities)
			capabilities = ""
		}
		r.flush()
		reply, err := s.send(r.Bytes(), plan.pack)
		if err != nil {
			return err
		}
		return readReport(&bandReader{lines: pktline.NewScanner(reply)}, plan.updates)
	})
}

// readReport returns nil only if the server confirmed every update.
func readReport(band *bandReader, updates []RefUpdate) error {
	report, err := io.ReadAll(band)
	if err != nil {
		return fmt.Errorf("reading the outcome: %w", err)
	}
	var unpacking string
	statuses := map[string]string{}
	lines := pktline.NewScanner(bytes.NewReader(report))
	for lines.Scan() {
		switch word, rest, _ := strings.Cut(strings.TrimSpace(string(lines.Bytes())), " "); word {
		case "unpack":
			unpacking = strings.TrimPrefix(rest, "ok")
		case "ok":
			statuses[rest] = ""
		case "ng":
			name, reason, _ := strings.Cut(rest, " ")
			statuses[name] = cmp.Or(reason, "refused")
		}
	}
	refused := &PushError{}
	for _, u := range updates {
		status, reported := statuses[u.Name]
		if !reported && unpacking == "" {
			return fmt.Errorf("the server did not say what became of %s", u.Name)
		}
		if status = cmp.Or(unpacking, status); status != "" {
			refused.Refusals = append(refused.Refusals, Refusal{u.Name, strings.TrimSpace(status + "\n" + string(band.printed))})
		}
	}
	if len(refused.Refusals) > 0 {
		return refused
	}
	return nil
}
