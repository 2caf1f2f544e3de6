package git

import (
	"crypto/ed25519"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"fineprint.example/fineprint/internal/rig"
)

// sshServer runs git shell for anyone on loopback, makes the ssh program trust it, and returns its URL.
func sshServer(t *testing.T) string {
	program := rig.Need(t, "ssh")
	rig.Need(t, "git")
	_, key, err := ed25519.GenerateKey(nil)
	check(t, err)
	signer := must(ssh.NewSignerFromKey(key))
	config := &ssh.ServerConfig{NoClientAuth: true}
	config.AddHostKey(signer)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	dir := t.TempDir()
	writeFiles(t, dir, files{"hosts": knownhosts.Line([]string{listener.Addr().String()}, signer.PublicKey()) + "\n"})
	t.Setenv("GIT_SSH_COMMAND", fmt.Sprintf("'%s' -F none -o BatchMode=yes -o IdentityAgent=none -o IdentityFile=none -o KexAlgorithms=curve25519-sha256 -o UserKnownHostsFile='%s'",
		program, filepath.Join(dir, "hosts")))
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go serveSSH(t, conn, config)
		}
	}()
	return "ssh://git@" + listener.Addr().String()
}

func serveSSH(t *testing.T, conn net.Conn, config *ssh.ServerConfig) {
	defer conn.Close()
	_, channels, requests, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for offered := range channels {
		channel, requests, err := offered.Accept()
		if err != nil {
			return
		}
		for request := range requests {
			var exec struct{ Command string }
			if request.Type != "exec" || ssh.Unmarshal(request.Payload, &exec) != nil || request.Reply(true, nil) != nil {
				continue
			}
			cmd := rig.GitCommand(t, "", "shell", "-c", exec.Command)
			cmd.Stdout, cmd.Stderr = channel, channel.Stderr()
			stdin := must(cmd.StdinPipe())
			go func() {
				_, _ = io.Copy(stdin, channel)
				stdin.Close()
			}()
			_ = cmd.Run()
			_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(struct{ Code uint32 }{uint32(cmd.ProcessState.ExitCode())}))
			channel.Close()
		}
	}
}

func TestSSHFailureShowsWhatTheServerSaid(t *testing.T) {
	r := must(NewRemote(newStore(t), sshServer(t)+filepath.Join(t.TempDir(), "absent"), RemoteOptions{}))
	_, err := r.List(t.Context())
	wantMessage(t, err, "does not appear to be a git repository")
}

func TestSSHAddresses(t *testing.T) {
	for url, want := range map[string]string{
		"git@forge.example:team/archive.git":       "git@forge.example team/archive.git",
		"forge.example:123/archive":                "forge.example 123/archive",
		"ssh://git@forge.example:2222/~/archive":   "-p 2222 git@forge.example ~/archive",
		"git+ssh://[2001:db8::1]/srv/team/archive": "2001:db8::1 /srv/team/archive",
	} {
		link := must(NewRemote(nil, url, RemoteOptions{})).peer.(*serverPeer).carrier.(sshTransport)
		equal(t, url, strings.Join(link.args, " ")+" "+link.path, want)
	}
}
