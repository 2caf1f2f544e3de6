package git

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
)

// sshLink runs the services through the ssh program. GIT_SSH_COMMAND and GIT_SSH choose another, as they do for git.
type sshLink struct {
	args []string // up to the destination
	path string
}

func newSSHLink(at *url.URL) (sshLink, error) {
	destination := at.Hostname()
	if user := at.User.Username(); user != "" {
		destination = user + "@" + destination
	}
	if at.Hostname() == "" || strings.HasPrefix(destination, "-") || strings.HasPrefix(at.Path, "-") {
		return sshLink{}, errAddress // it would be taken for an option
	}
	l := sshLink{path: at.Path}
	if at.Port() != "" {
		l.args = []string{"-p", at.Port()}
	}
	l.args = append(l.args, destination)
	return l, nil
}

func (l sshLink) open(ctx context.Context, service string) (session, error) {
	program := []string{cmp.Or(os.Getenv("GIT_SSH"), "ssh")}
	if command := os.Getenv("GIT_SSH_COMMAND"); command != "" {
		program = []string{"sh", "-c", command + ` "$@"`, "ssh"}
	}
	remote := service + " '" + strings.ReplaceAll(l.path, "'", `'\''`) + "'"
	s := &sshSession{ctx: ctx, cmd: exec.CommandContext(ctx, program[0], slices.Concat(program[1:], l.args, []string{remote})...)}
	s.cmd.Stderr, s.cmd.WaitDelay = &s.stderr, time.Second
	var errIn, errOut error
	s.stdin, errIn = s.cmd.StdinPipe()
	s.stdout, errOut = s.cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut); err != nil {
		return nil, err
	}
	if err := s.cmd.Start(); err != nil {
		return nil, fmt.Errorf("%w; install ssh, or give origin an https address", err)
	}
	s.reply = bufio.NewReaderSize(s.stdout, 64<<10)
	// A child of the killed program may keep the pipe open.
	s.stop = context.AfterFunc(ctx, func() { s.stdout.Close() })
	return s, nil
}

type sshSession struct {
	ctx     context.Context
	cmd     *exec.Cmd
	stdin   io.WriteCloser
	stdout  io.ReadCloser
	reply   io.Reader
	stderr  bytes.Buffer
	stop    func() bool
	sent    bool
	sending sync.WaitGroup
}

func (s *sshSession) advertisement(*advertisement) (*advertisement, error) {
	return readAdvertisement(s.reply)
}

// send writes while the caller reads, since the server answers before it has read everything. A failed write shows as
// a reply that is cut short.
func (s *sshSession) send(lines []byte, pack *io.SectionReader) (io.Reader, error) {
	s.sent = true
	s.sending.Go(func() {
		defer s.stdin.Close()
		if _, err := s.stdin.Write(lines); err == nil && pack != nil {
			_, _ = io.Copy(s.stdin, pack)
		}
	})
	return s.reply, nil
}

func (s *sshSession) close(err error) error {
	s.stop()
	if !s.sent {
		_, _ = s.stdin.Write(pktline.FlushPkt) // "nothing wanted"
	}
	s.stdin.Close()
	s.stdout.Close()
	_ = s.cmd.Wait() // the protocol has said how it went
	s.sending.Wait()
	if said := bytes.TrimSpace(s.stderr.Bytes()); err != nil && len(said) > 0 {
		err = fmt.Errorf("%w: %s", err, said)
	}
	if err != nil {
		return errors.Join(s.ctx.Err(), err)
	}
	return nil
}
