package site

import "testing"

func TestANameStaysOnePathSegment(t *testing.T) {
	for got, want := range map[string]string{
		Tag("CI/CD"):    "/tags/CI%2FCD",
		Tag("C#? 100%"): "/tags/C%23%3F%20100%25",
		Profile("Zoë"):  "/u/Zo%C3%AB",
		Section("a/b"):  "/sections/a%2Fb",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
