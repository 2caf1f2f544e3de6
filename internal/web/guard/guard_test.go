package guard_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"fineprint.example/fineprint/internal/source"
	"fineprint.example/fineprint/internal/web/guard"
)

// network resolves every name to the same addresses and records what is dialed. It sends no packet.
type network struct {
	addresses string
	mu        sync.Mutex
	lookups   int
	dialed    []string
}

func (n *network) guard() *guard.Guard {
	return &guard.Guard{
		Resolve: func(context.Context, string) (addresses []netip.Addr, _ error) {
			n.lookups++
			for address := range strings.FieldsSeq(n.addresses) {
				addresses = append(addresses, netip.MustParseAddr(address))
			}
			return addresses, nil
		},
		Dial: func(_ context.Context, _, address string) (net.Conn, error) {
			n.mu.Lock()
			defer n.mu.Unlock()
			n.dialed = append(n.dialed, address)
			conn, _ := net.Pipe()
			return conn, nil
		},
	}
}

// verdict is "open", "never", or the key that would open the guard.
func verdict(t *testing.T, err error) string {
	t.Helper()
	refused, ok := errors.AsType[*guard.RefusedError](err)
	switch {
	case err == nil:
		return "open"
	case !ok:
		t.Fatalf("not a refusal: %v", err)
	case refused.Key != "":
		return refused.Key
	}
	return "never"
}

func TestAddresses(t *testing.T) {
	for _, c := range []struct{ name, addresses, closed, private string }{
		{"public", "93.184.215.14 ::ffff:93.184.215.14 2606:2800:21f::1 64:ff9b::5db8:d70e", "open", "open"},
		{"private", `127.0.0.1 127.9.9.9 ::1 10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 169.254.1.1 198.18.0.1 fd12::1
			fe80::1%eth0 ::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::a00:1 64:ff9b:1::a00:1 2002:7f00:1::1`, "allow_private", "open"},
		{"no single machine", "0.0.0.0 :: ::ffff:0.0.0.0 224.0.0.1 ff02::1 255.255.255.255", "never", "never"},
		{"metadata", `169.254.169.254 169.254.170.2 169.254.170.23 169.254.0.23 169.254.42.42 100.100.100.200 168.63.129.16
			192.0.0.192 fd00:ec2::254 fd00:ec2::254%eth0 fd20:ce::254 fd00:c1::a9fe:a9fe fe80::a9fe:a9fe%eth0`, "never", "never"},
		{"metadata inside IPv6", `::ffff:169.254.169.254 ::169.254.169.254 ::ffff:0:a9fe:a9fe 64:ff9b::a9fe:a9fe 64:ff9b::a83f:8110
			64:ff9b:1::a9fe:a9fe 64:ff9b:1:a9fe:a9:fe00:: 2606:2800:1:2:a9:fea9:fe00:0 2002:a9fe:a9fe::1 2002:6464:64c8::
			2001:0:102:304::5601:5601 2606:2800::5efe:a9fe:a9fe`, "never", "never"},
	} {
		t.Run(c.name, func(t *testing.T) {
			for address := range strings.FieldsSeq(c.addresses) {
				for _, host := range []string{"partner.example", address} {
					for private, want := range map[bool]string{false: c.closed, true: c.private} {
						n := network{addresses: address}
						_, err := n.guard().Connect(t.Context(), net.JoinHostPort(host, "443"), source.Request{AllowPrivate: private})
						if got := verdict(t, err); got != want || (len(n.dialed) > 0) != (want == "open") {
							t.Errorf("%s at %s, allow_private %v: %s, dialed %v; want %s", host, address, private, got, n.dialed, want)
						}
					}
				}
			}
		})
	}
}

func TestOnePrivateAddressClosesAName(t *testing.T) {
	n := network{addresses: "93.184.215.14 10.0.0.1"}
	_, err := n.guard().Connect(t.Context(), "partner.example:443", source.Request{})
	if verdict(t, err) != "allow_private" || len(n.dialed) > 0 {
		t.Errorf("got %v, dialed %v", err, n.dialed)
	}
}

func TestTheCheckedAddressIsDialed(t *testing.T) {
	n := network{addresses: "::ffff:93.184.215.14"}
	_, err := n.guard().Connect(t.Context(), "partner.example:443", source.Request{})
	if err != nil || n.lookups != 1 || !slices.Equal(n.dialed, []string{"93.184.215.14:443"}) {
		t.Errorf("got %v after %d lookups, dialed %v", err, n.lookups, n.dialed)
	}
}

func TestANameWithNoAddressIsUnknown(t *testing.T) {
	_, err := new(network).guard().Connect(t.Context(), "partner.example:443", source.Request{})
	if dns, ok := errors.AsType[*net.DNSError](err); !ok || !dns.IsNotFound {
		t.Errorf("got %v", err)
	}
}

func TestASilentAddressGivesWayAndIsClosedLater(t *testing.T) {
	g := (&network{addresses: "2606:2800::1 2606:2800::2 93.184.215.14"}).guard()
	late, lateServer := net.Pipe()
	working, _ := net.Pipe()
	g.Dial = func(ctx context.Context, _, address string) (net.Conn, error) {
		if address == "93.184.215.14:443" {
			return working, nil
		}
		if address != "[2606:2800::1]:443" {
			t.Errorf("%s was tried before the other family", address)
		}
		<-ctx.Done()
		return late, nil
	}
	if conn, err := g.Connect(t.Context(), "partner.example:443", source.Request{}); conn != working {
		t.Fatalf("got %v, %v", conn, err)
	}
	if _, err := lateServer.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("the late connection: %v", err)
	}
}

func TestEveryAddressFails(t *testing.T) {
	g := (&network{addresses: "93.184.215.14 93.184.215.15"}).guard()
	down := errors.New("down")
	g.Dial = func(context.Context, string, string) (net.Conn, error) { return nil, down }
	if _, err := g.Connect(t.Context(), "partner.example:443", source.Request{}); !errors.Is(err, down) {
		t.Errorf("got %v", err)
	}
}

func TestPortsAtDialTime(t *testing.T) {
	for _, c := range []struct {
		hostport string
		settings source.Request
		want     string
	}{
		{"partner.example:80", source.Request{}, "allow_port"},
		{"partner.example:80", source.Request{AllowHTTP: true}, "open"},
		{"partner.example:25", source.Request{AllowHTTP: true}, "allow_port"},
		{"partner.example:8443", source.Request{AllowPort: true}, "open"},
		{"partner.example:ssh", source.Request{AllowPort: true}, "never"},
		{"partner.example", source.Request{}, "never"},
		{":443", source.Request{AllowPrivate: true}, "never"},
	} {
		_, err := (&network{addresses: "93.184.215.14"}).guard().Connect(t.Context(), c.hostport, c.settings)
		if got := verdict(t, err); got != c.want {
			t.Errorf("%s under %+v: %s, want %s", c.hostport, c.settings, got, c.want)
		}
	}
}

func TestCheckURL(t *testing.T) {
	open := source.Request{AllowHTTP: true, AllowPort: true, AllowPrivate: true}
	for address, want := range map[string][2]string{
		"https://partner.example/terms":         {"open", "open"},
		"HTTPS://partner.example:443/":          {"open", "open"},
		"http://partner.example/":               {"allow_http", "open"},
		"https://partner.example:80/":           {"allow_port", "open"},
		"https://partner.example:8443/":         {"allow_port", "open"},
		"https://partner.example:65979/":        {"never", "never"},
		"https://editor:secret@partner.example": {"never", "never"},
		"https:///terms":                        {"never", "never"},
		"file:///terms.txt":                     {"never", "never"},
		"ftp://partner.example/":                {"never", "never"},
	} {
		u, err := url.Parse(address)
		if err != nil {
			t.Fatal(err)
		}
		err = guard.CheckURL(u, source.Request{})
		if got := [2]string{verdict(t, err), verdict(t, guard.CheckURL(u, open))}; got != want {
			t.Errorf("%s: %v, want %v", address, got, want)
		}
		if err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("the password is in %q", err)
		}
	}
}
