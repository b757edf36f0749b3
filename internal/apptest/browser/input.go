//go:build e2e

package browser

import (
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// Choose gives a file input the files at these paths.
func (b *Tab) Choose(selector string, paths ...string) {
	b.t.Helper()
	b.Do("choose files for "+selector, chromedp.SetUploadFiles(chromedp.CSS(selector), paths))
}

// Press presses a key wherever the focus is.
func (b *Tab) Press(key string) {
	b.t.Helper()
	b.Do("press "+key, chromedp.KeyEvent(key))
}

// Swipe drags a finger from a point of the window, upwards if distance is negative.
func (b *Tab) Swipe(x, y, distance float64) {
	b.t.Helper()
	const steps = 10
	b.touch(input.DispatchTouchEventTypeTouchStart, &input.TouchPoint{X: x, Y: y})
	for step := 1.0; step <= steps; step++ {
		b.touch(input.DispatchTouchEventTypeTouchMove, &input.TouchPoint{X: x, Y: y + distance*step/steps})
	}
	b.touch(input.DispatchTouchEventTypeTouchEnd)
}

func (b *Tab) touch(kind input.DispatchTouchEventType, points ...*input.TouchPoint) {
	b.t.Helper()
	event := input.DispatchTouchEventParams{Type: kind, TouchPoints: append([]*input.TouchPoint{}, points...)}
	if _, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, event); err != nil {
		b.t.Fatal(err)
	}
}
