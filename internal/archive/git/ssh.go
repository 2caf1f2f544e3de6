package git

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"

	"fineprint.example/fineprint/internal/origin"
)

// sshTransport answers each request of Git's HTTP protocol with a run of the ssh program. go-git's own client does not
// apply ~/.ssh/config in full.
type sshTransport struct {
	program []string
	args    []string // up to the destination
	path    string
}

// newSSHTransport takes core.sshCommand, and chooses the program as git does.
func newSSHTransport(at *url.URL, command string) (sshTransport, error) {
	destination := at.Hostname()
	if user := at.User.Username(); user != "" {
		destination = user + "@" + destination
	}
	if at.Hostname() == "" || strings.HasPrefix(destination, "-") || strings.HasPrefix(at.Path, "-") {
		return sshTransport{}, origin.ErrAddress // it would be taken for an option
	}
	t := sshTransport{program: []string{cmp.Or(os.Getenv("GIT_SSH"), "ssh")}, args: []string{destination}, path: at.Path}
	if command = cmp.Or(os.Getenv("GIT_SSH_COMMAND"), command); command != "" {
		t.program = []string{"sh", "-c", command + ` "$@"`, "ssh"}
	}
	if at.Port() != "" {
		t.args = []string{"-p", at.Port(), destination}
	}
	return t, nil
}

func (t sshTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	service := cmp.Or(req.URL.Query().Get("service"), path.Base(req.URL.Path))
	remote := service + " '" + strings.ReplaceAll(t.path, "'", `'\''`) + "'"
	ctx, cancel := context.WithCancel(req.Context())
	cmd := exec.CommandContext(ctx, t.program[0], slices.Concat(t.program[1:], t.args, []string{remote})...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr, cmd.WaitDelay = req.Body, &stderr, time.Second
	if req.Method == http.MethodGet {
		cmd.Stdin = bytes.NewReader(pktline.FlushPkt) // nothing is wanted
	}
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		cancel()
		return nil, worded{err.Error() + "; install ssh, or give origin an https address", ErrUnreachable}
	}
	// A child of the killed program may keep the pipe open.
	context.AfterFunc(ctx, func() { stdout.Close() })
	body := sshOutput{bufio.NewReader(stdout), func() {
		defer cancel()
		defer time.AfterFunc(time.Second, cancel).Stop() // the time that it gets to end by itself
		_ = cmd.Wait()                                   // the protocol has said how it went
	}}
	// Over SSH, every answer starts with the list of refs.
	refs, err := readSection(body)
	if err != nil {
		body.Close()
		return nil, worded{errors.Join(fmt.Errorf("reading the list of refs: %w", err), said(stderr.String())).Error(), ErrUnreachable}
	}
	if req.Method == http.MethodGet {
		body.Reader = refs
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/x-" + service}}, Body: body, Request: req}, nil
}

type sshOutput struct {
	io.Reader
	end func()
}

func (o sshOutput) Close() error {
	o.end()
	return nil
}
