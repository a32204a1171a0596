package web_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
)

// One Chromium serves the whole package.
var chromium struct {
	sync.Mutex
	ctx   context.Context
	close context.CancelFunc
}

func startChromium(t *testing.T) context.Context {
	t.Helper()
	program := testenv.Program(t, "chromium")
	chromium.Lock()
	defer chromium.Unlock()
	if chromium.ctx == nil {
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU,
			chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
			chromedp.WSURLReadTimeout(testenv.Patience))
		if os.Geteuid() == 0 {
			options = append(options, chromedp.NoSandbox)
		}
		allocator, closeAllocator := chromedp.NewExecAllocator(context.Background(), options...)
		ctx, closeBrowser := chromedp.NewContext(allocator)
		chromium.ctx, chromium.close = ctx, func() {
			closeBrowser()
			closeAllocator()
		}
		require.NoError(t, chromedp.Do(ctx))
	}
	return chromium.ctx
}

func closeChromium() {
	if chromium.close != nil {
		chromium.close()
	}
}

// A tab is one person's browser: it shares its cookies with no other.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// newTab fails its test if a script throws or the content policy blocks anything.
func newTab(t *testing.T) *tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(startChromium(t), chromedp.WithNewBrowserContext())
	require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(1280, 800)))
	var watcher sync.WaitGroup
	messages := chromedp.Console(ctx)
	watcher.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.Type == chromedp.ConsoleException || strings.Contains(message.Text, "Content Security Policy") {
				t.Errorf("the browser's console says: %s", message.Text)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		watcher.Wait()
	})
	return &tab{t, ctx}
}

// tabOf is a tab that is signed in.
func tabOf(t *testing.T, node *testserver.Node, login string) *tab {
	t.Helper()
	b := newTab(t)
	b.open(node.URL + signInLink(t, node, login))
	b.press("Sign in")
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, testenv.Patience)
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, steps...))
}

func evaluate[T any](b *tab, script string) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, testenv.Patience)
	defer cancel()
	result, err := chromedp.Run(ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	require.NoError(b.t, err)
	return result
}

func (b *tab) open(url string) {
	b.t.Helper()
	b.do(chromedp.Navigate(url))
}

func (b *tab) fill(field, value string) {
	b.t.Helper()
	b.do(chromedp.SendKeys(fmt.Sprintf("[name=%q]", field), value))
}

// control finds a button or link by its words, or by the name that a screen reader gives it.
func control(name string) string {
	return fmt.Sprintf(`//*[not(ancestor::header[@class="top"])][self::a or self::button][normalize-space()=%[1]q or @aria-label=%[1]q]`, name)
}

// press clicks a control and waits for the page that it leads to.
func (b *tab) press(name string) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, testenv.Patience)
	defer cancel()
	_, err := chromedp.RunResponse(ctx, chromedp.Click(control(name)))
	require.NoError(b.t, err, "pressing %q", name)
}

// shows waits until an element's text has these words in it.
func (b *tab) shows(selector, words string) {
	b.t.Helper()
	testenv.Eventually(b.t, func(t require.TestingT) {
		shown, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](fmt.Sprintf("document.querySelector(%q)?.innerText ?? ''", selector)))
		require.NoError(t, err)
		assert.Contains(t, shown, words)
	})
}
