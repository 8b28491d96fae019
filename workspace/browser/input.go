package browser

import (
	"context"
	"fmt"
	"strings"
)

// keys gives the codes of those that can be pressed by name.
const keys = "Backspace 8 Tab 9 Enter 13 Escape 27 Space 32 PageUp 33 PageDown 34 End 35 Home 36 ArrowLeft 37 ArrowUp 38 ArrowRight 39 ArrowDown 40 Delete 46"

func (t tab) reveal(ctx context.Context, element int) error {
	return t.do(ctx, "DOM.scrollIntoViewIfNeeded", params{"backendNodeId": element}, nil)
}

// fill replaces a field's text, or picks the option of a list that starts with it.
func (t tab) fill(ctx context.Context, element int, text string) error {
	var result struct{ Node struct{ NodeName string } }
	err := t.do(ctx, "DOM.describeNode", params{"backendNodeId": element}, &result)
	if err == nil {
		err = t.do(ctx, "DOM.focus", params{"backendNodeId": element}, nil)
	}
	if err != nil {
		return fmt.Errorf("cannot type into %d: %w", element, err)
	}
	if result.Node.NodeName == "SELECT" {
		for _, letter := range text {
			if err := t.do(ctx, "Input.dispatchKeyEvent", params{"type": "char", "text": string(letter)}, nil); err != nil {
				return err
			}
		}
		return nil
	}
	if err := t.do(ctx, "Input.dispatchKeyEvent", params{"type": "rawKeyDown", "commands": []string{"selectAll"}}, nil); err != nil {
		return err
	}
	if text == "" {
		return t.press(ctx, "Delete")
	}
	return t.do(ctx, "Input.insertText", params{"text": text}, nil)
}

func (t tab) press(ctx context.Context, name string) error {
	event, err := keyEvent(name)
	if err != nil {
		return err
	}
	event["type"] = "keyDown"
	if err := t.do(ctx, "Input.dispatchKeyEvent", event, nil); err != nil {
		return err
	}
	// The key has acted, and its page may be gone. An error now would have the model send a form twice.
	event["type"] = "keyUp"
	_ = t.do(ctx, "Input.dispatchKeyEvent", event, nil)
	return nil
}

func keyEvent(name string) (params, error) {
	var names []string
	for table := strings.NewReader(keys); ; {
		var key string
		var code int
		if _, err := fmt.Fscan(table, &key, &code); err != nil {
			return nil, fmt.Errorf("key must be one of %s", strings.Join(names, ", "))
		}
		if names = append(names, key); strings.EqualFold(key, name) {
			event := params{"key": key, "code": key, "windowsVirtualKeyCode": code}
			switch key {
			case "Enter":
				event["text"] = "\r"
			case "Space":
				event["key"], event["text"] = " ", " "
			}
			return event, nil
		}
	}
}
