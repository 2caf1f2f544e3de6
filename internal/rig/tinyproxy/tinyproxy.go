// Package tinyproxy starts a real HTTP proxy on loopback, as a company would put in front of its machines.
package tinyproxy

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fineprint.example/fineprint/internal/rig"
)

// The account that the proxy demands.
const (
	User     = "watcher"
	Password = "proxy-password-1"
)

// Proxy is a running tinyproxy.
type Proxy struct {
	Host string // with its port
	log  string
}

// Start returns a proxy that opens tunnels only to the given ports, and ends with the test.
func Start(t testing.TB, tunnelPorts ...string) *Proxy {
	t.Helper()
	program, dir := rig.Need(t, "tinyproxy"), t.TempDir()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	free.Close()
	p := &Proxy{Host: free.Addr().String(), log: filepath.Join(dir, "log")}
	_, port, _ := net.SplitHostPort(p.Host)
	config := fmt.Sprintf("Listen 127.0.0.1\nPort %s\nBasicAuth %s %s\nLogFile %q\nLogLevel Connect\nConnectPort %s\n",
		port, User, Password, p.log, strings.Join(append(tunnelPorts, "443"), "\nConnectPort "))
	if err := os.WriteFile(filepath.Join(dir, "config"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(program, "-d", "-c", filepath.Join(dir, "config"))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	for range 600 {
		if conn, err := net.Dial("tcp", p.Host); err == nil {
			conn.Close()
			return p
		}
		time.Sleep(50 * time.Millisecond)
	}
	t.Fatal("tinyproxy did not start")
	return nil
}

// URL returns the proxy's address with its account.
func (p *Proxy) URL() string { return "http://" + User + ":" + Password + "@" + p.Host }

// Requests returns the method and target of each request that the proxy got.
func (p *Proxy) Requests(t testing.TB) []string {
	t.Helper()
	log, err := os.ReadFile(p.log)
	if err != nil {
		t.Fatal(err)
	}
	var requests []string
	for line := range strings.Lines(string(log)) {
		if _, request, ok := strings.Cut(line, "): "); ok && strings.Contains(line, "Request (") {
			request, _, _ = strings.Cut(request, " HTTP/")
			requests = append(requests, request)
		}
	}
	return requests
}
