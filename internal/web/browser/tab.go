package browser

import (
	"context"
	_ "embed"
	"errors"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/security"
	"github.com/chromedp/cdproto/target"

	"fineprint.example/fineprint/internal/source"
	"fineprint.example/fineprint/internal/web/fetch"
)

const windowWidth, windowHeight = 1366, 900

//go:embed page.js
var pageScript string

// tab is one page in a browser context of its own.
type tab struct {
	session
	frame     cdp.FrameID // the top one
	address   string      // the page that was asked for
	settings  source.Request
	userAgent string
	proxy     *proxy
	traffic   traffic
	top       topFrame
	// abort ends the work in the tab with an error.
	abort context.CancelCauseFunc
}

// inTab opens a tab for the page at address, does the work, and closes the tab with all that it started.
func (b *Browser) inTab(ctx context.Context, c *chrome, address string, settings source.Request, work func(context.Context, *tab) error) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	p, err := startProxy(ctx, b.Guard, settings)
	if err != nil {
		return err
	}
	isolated, err := call(ctx, c.session, target.CreateBrowserContext, target.CreateBrowserContextParams{
		DisposeOnDetach: new(true),
		ProxyServer:     p.address,
		ProxyBypassList: "<-loopback>", // takes away the exception for loopback and link-local addresses
	})
	if err != nil {
		return err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		// Should this fail, the context is cut off by the end of its proxy, and goes when the connection does.
		_ = c.run(ctx, do(target.DisposeBrowserContext, target.DisposeBrowserContextParams(isolated)))
	}()

	t := &tab{address: address, settings: settings, userAgent: fetch.UserAgent(settings, b.Version), proxy: p, abort: abort}
	t.traffic.reset()
	if err = t.open(ctx, c, isolated.BrowserContextID); err == nil {
		err = work(ctx, t)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (t *tab) open(ctx context.Context, c *chrome, isolated cdp.BrowserContextID) error {
	_, err := call(ctx, c.session, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "deny", BrowserContextID: isolated})
	if err != nil {
		return err
	}
	created, err := call(ctx, c.session, target.CreateTarget, target.CreateTargetParams{URL: "about:blank", BrowserContextID: isolated})
	if err != nil {
		return err
	}
	attached, err := call(ctx, c.session, target.AttachToTarget, target.AttachToTargetParams{TargetID: created.TargetID, Flatten: new(true)})
	if err != nil {
		return err
	}
	t.session, t.frame = session{c.conn, attached.SessionID}, cdp.FrameID(created.TargetID)
	if err := t.prepare(ctx, t.session, true); err != nil {
		return err
	}
	return t.run(ctx,
		do(inspector.Enable, cdp.Empty{}),
		do(security.SetIgnoreCertificateErrors, security.SetIgnoreCertificateErrorsParams{Ignore: t.settings.InsecureTLS}),
		do(emulation.SetScrollbarsHidden, emulation.SetScrollbarsHiddenParams{Hidden: true}),
		do(emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: windowWidth, Height: windowHeight, DeviceScaleFactor: 1}),
	)
}

// prepare sets up the tab, or a frame or worker of it that has a session of its own.
func (t *tab) prepare(ctx context.Context, s session, isFrame bool) error {
	s.listen(ctx, func(message *cdproto.Message) { t.handle(ctx, s, message) })
	steps := []step{
		do(network.Enable, network.EnableParams{}),
		// Only this domain's form of the command also serves workers.
		do(cdp.Command[emulation.SetUserAgentOverrideParams, cdp.Empty]{Method: "Network.setUserAgentOverride"},
			emulation.SetUserAgentOverrideParams{UserAgent: t.userAgent, AcceptLanguage: t.settings.Language}),
	}
	if isFrame {
		steps = append(steps,
			do(network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true}), // it could answer unseen
			do(page.Enable, page.EnableParams{}),
			do(page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: pageScript, RunImmediately: new(true)}),
			do(target.SetAutoAttach, target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true)}),
		)
	}
	if isFrame && s != t.session {
		steps = append(steps, intercepted())
	}
	return s.run(ctx, steps...)
}

func (t *tab) handle(ctx context.Context, s session, message *cdproto.Message) {
	switch message.Method {
	case cdproto.EventInspectorTargetCrashed:
		if s == t.session {
			t.abort(errors.New("the page crashed it"))
		}
	case cdproto.EventTargetAttachedToTarget:
		go act(ctx, t, s, message, t.adopt)
	case cdproto.EventFetchRequestPaused:
		go act(ctx, t, s, message, t.intercept)
	case cdproto.EventNetworkRequestWillBeSent, cdproto.EventNetworkResponseReceived,
		cdproto.EventNetworkLoadingFinished, cdproto.EventNetworkLoadingFailed:
		act(ctx, t, s, message, func(_ context.Context, _ session, event *requestEvent) error {
			t.traffic.note(message.Method, event, t.frame)
			return nil
		})
	}
}

// act passes an event to action, and aborts the tab if that fails. A command that the browser refuses is no
// failure: the request or frame that it names may be gone by then.
func act[E any](ctx context.Context, t *tab, s session, message *cdproto.Message, action func(context.Context, session, *E) error) {
	event, err := decode[E](message.Params)
	if err == nil {
		err = action(ctx, s, &event)
	}
	if err != nil && !isRefusal(err) {
		t.abort(err)
	}
}

// adopt lets a new frame or worker run, but only once it is prepared. A service worker answers no command until
// it runs, and so goes without.
func (t *tab) adopt(ctx context.Context, parent session, event *target.EventAttachedToTarget) error {
	defer t.traffic.hold(network.RequestID(event.SessionID))() // the page is not at rest while we hold it up
	child := session{parent.conn, event.SessionID}
	if kind := event.TargetInfo.Type; kind == "iframe" || kind == "worker" {
		if err := t.prepare(ctx, child, kind == "iframe"); err != nil {
			return err
		}
	}
	return child.run(ctx, do(runtime.RunIfWaitingForDebugger, cdp.Empty{}))
}

// probe checks that the tab's requests arrive at its proxy. Those of a browser on another machine do not, nor
// those of one whose policy prescribes another proxy.
func probe(ctx context.Context, t *tab) error {
	if err := t.run(ctx, do(page.Navigate, page.NavigateParams{URL: t.address})); err != nil {
		return err
	}
	if !t.proxy.probed.Load() {
		return errors.New("it cannot be held to the address guard, whose proxy it must reach at " + proxyHost)
	}
	return nil
}
