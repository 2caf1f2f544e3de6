package browser

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/web/fetch"
	"fineprint.example/fineprint/internal/web/guard"
)

// own reports whether an address is on the page's host, or on one that the source allows.
func (t *tab) own(u *url.URL) bool {
	return fetch.Request{URL: t.address, Settings: t.settings}.Reaches(u)
}

// checkAddress refuses an address to which the top frame may not go. It returns any other without its fragment.
func (t *tab) checkAddress(address string) (*url.URL, error) {
	address, _, _ = strings.Cut(address, "#")
	u, err := url.Parse(address)
	if err != nil {
		return nil, fail(record.ReasonRedirectRefused, "The page sends the browser on to something that is not a valid URL.")
	}
	if err := guard.CheckURL(u, t.settings); err != nil {
		return nil, fail(record.ReasonRedirectRefused, fmt.Sprintf("The page sends the browser on to %s: %s.", fetch.Display(u), err))
	}
	if !t.own(u) {
		return nil, fail(record.ReasonRedirectRefused, fmt.Sprintf("The page sends the browser on to another host: %s.", fetch.Display(u)))
	}
	return u, nil
}

// refusal returns why the guard kept the browser from an address, or nil if it did not.
func (t *tab) refusal(u *url.URL) error {
	if refused, ok := errors.AsType[*guard.RefusedError](t.proxy.errorFor(u)); ok {
		return refused
	}
	return guard.CheckURL(u, t.settings)
}

// unreached says why no reply came from an address.
func (t *tab) unreached(u *url.URL) error {
	if err := t.refusal(u); err != nil {
		return fail(record.ReasonAddressRefused, "The address was refused: "+err.Error()+".")
	}
	if fault, ok := errors.AsType[*guard.ProxyError](t.proxy.errorFor(u)); ok {
		return fail(record.ReasonProxy, "The browser did not reach "+fetch.Display(u)+": "+fault.Error()+".")
	}
	return fail(record.ReasonNetwork, "The browser got no valid reply from "+fetch.Display(u)+".")
}
