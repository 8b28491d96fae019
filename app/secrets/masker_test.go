package secrets

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

func put(t *testing.T, root, name, content string) {
	t.Helper()
	path := filepath.Join(root, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func maskerFor(dotEnv string) *Masker {
	m := NewMasker("")
	m.add(secretsIn(dotEnv))
	return m
}

func TestSecretValuesAreMasked(t *testing.T) {
	for line, want := range map[string]string{
		"API_KEY=abc123def456":                          "API_KEY=[masked:API_KEY]",
		"export Db_Password = 'two words!' # note":      "export Db_Password = '[masked:Db_Password]' # note",
		`jwtSecret="a\"b\$c-123"`:                       `jwtSecret="[masked:jwtSecret]"`,
		"# OLD_TOKEN=abc123def456":                      "# OLD_TOKEN=[masked:OLD_TOKEN]",
		"PIN=1234":                                      "PIN=[masked:PIN]",
		"SMTP_PASS: s3cr3t!pass":                        "SMTP_PASS: [masked:SMTP_PASS]",
		"STRIPE=sk_live_abcdefghijklmnop":               "STRIPE=[masked:STRIPE]",
		"UNNAMED=9f86d081884c7d659a2feaa0c55ad015":      "UNNAMED=[masked:UNNAMED]",
		"DB=postgres://app:p@ss-w0rd@db:5432/app":       "DB=postgres://app:[masked:DB]@db:5432/app",
		"DB=Server=db;User Id=sa;Password=Tr0ub4dor;":   "DB=Server=db;User Id=sa;Password=[masked:DB];",
		"MAPS=https://maps.example/v1?key=abc123def456": "MAPS=https://maps.example/v1?key=[masked:MAPS]",
		"WEBHOOK=https://h.example/t/abcdefghijklmnopq": "WEBHOOK=https://h.example/t/[masked:WEBHOOK]",
		"TOKEN=\"never-closed-1":                        "TOKEN=\"[masked:TOKEN]",
		"KEY=\"-----BEGIN KEY-----\nMIIEvQIBADANBg\nkqhkiG9w0BAQEF\n-----END KEY-----\"": "KEY=\"-----BEGIN KEY-----\n[masked:KEY]\n[masked:KEY~2]\n-----END KEY-----\"",
		`KEY="-----BEGIN KEY-----\nMIIEvQIBADANBg\n-----END KEY-----\n"`:                 `KEY="-----BEGIN KEY-----\n[masked:KEY]\n-----END KEY-----\n"`,
	} {
		if got := maskerFor(line).Mask(line); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestOrdinaryValuesAreNot(t *testing.T) {
	for line := range strings.Lines(`PORT=3000
DEBUG=true
NODE_ENV=production
APP_NAME="My Application 2"
API_URL=https://api.example.com/v1/customers?page=2
AUTH_URL=http://localhost:3000/auth/callback
DATABASE_URL=postgres://postgres:postgres@localhost/app_development
REDIS_URL=redis://:${REDIS_PASSWORD}@cache
MAX_TOKENS=100000000
TOKEN_TTL=3600
AUTH_ENABLED=true
KEY_FILE=/etc/ssl/server-2024.key
GOOGLE_APPLICATION_CREDENTIALS=/home/ada/service-account.json
API_KEY=
API_KEY= # fill this in
API_KEY=your-api-key-here
SECRET=${OTHER}
PASSWORD=changeme
KEYBOARD=us-international
MONKEY=capuchin-2
AUTHOR=Ada Lovelace
MODEL=claude-3-5-sonnet-20241022
NEXT_PUBLIC_MAPS_KEY=9f86d081884c7d659a2feaa0c55ad015
# Token: ask the team for one
`) {
		if got := maskerFor(line).Mask(line); got != line {
			t.Errorf("%q became %q", line, got)
		}
	}
}

func TestAnOrdinaryWordIsMaskedOnlyWhereItIsThePassword(t *testing.T) {
	m := maskerFor("DB_PASSWORD=\"sunshine\"")
	got := m.Mask("sunshine DB_PASSWORD=\"sunshine\" DB_PASSWORD=sunshine")
	if want := "sunshine DB_PASSWORD=\"[masked:DB_PASSWORD]\" DB_PASSWORD=[masked:DB_PASSWORD]"; got != want {
		t.Fatal(got)
	}
	if got := maskerFor("SORT_KEY=created_at\nAPI_KEY=not_in_code").Mask("created_at not_in_code"); got != "created_at [masked:API_KEY]" {
		t.Fatal(got)
	}
}

func TestKnownKeys(t *testing.T) {
	m := NewMasker("")
	m.Add("OPENAI_API_KEY", "abcdefgh1234\n")
	m.Add("LONGER", "abcdefgh12345678")
	m.Add("OVERLAP", "5678zzzzzz")
	m.Add("LOCAL", "not-needed")
	m.Add("NONE", "")
	m.AddVariable("Authorization", "Bearer tok-123456789")
	got := m.Mask("abcdefgh1234, abcdefgh12345678zzzzzz, not-needed, tok-123456789")
	if want := "[masked:OPENAI_API_KEY], [masked:LONGER], not-needed, [masked:Authorization]"; got != want {
		t.Fatal(got)
	}
}

func TestNestedChangedAndOddlySavedFiles(t *testing.T) {
	root := t.TempDir()
	put(t, root, ".env", "\ufeffA_KEY=first-1111\r\n\r\nnot a variable\r\n")
	put(t, root, "apps/web/.env.local", "B_KEY=second-2222")
	put(t, root, "prod.env", "\xff\xfe"+strings.Join(strings.Split("C_KEY=third-3333", ""), "\x00")+"\x00")
	put(t, root, ".env.example", "D_KEY=example-4444")
	put(t, root, "node_modules/x/.env", "E_KEY=fifth-5555")
	if err := syscall.Mkfifo(filepath.Join(root, ".env.pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	m := NewMasker(root)
	m.Refresh(false)
	put(t, root, ".env", "\ufeffA_KEY=first-9999\r\n\r\nnot a variable\r\n")
	m.Refresh(false)
	m.Learn(filepath.Join(root, "node_modules/x/.env"))
	put(t, root, "new/.env", "F_KEY=sixth-6666")
	m.Refresh(true)
	got := m.Mask("first-1111 first-9999 second-2222 third-3333 example-4444 fifth-5555 sixth-6666")
	if want := "[masked:A_KEY] [masked:A_KEY~2] [masked:B_KEY] [masked:C_KEY] example-4444 [masked:E_KEY] [masked:F_KEY]"; got != want {
		t.Fatal(got)
	}
}

func TestALargeWorkspaceIsSearchedInTwoGoes(t *testing.T) {
	root := t.TempDir()
	for i := range quickEntries {
		put(t, root, strconv.Itoa(i), "")
	}
	put(t, root, "api/.env", "A_KEY=first-1111")
	put(t, root, "api/deep/prod.env", "B_KEY=second-2222")
	synctest.Test(t, func(t *testing.T) {
		m := NewMasker(root)
		m.Refresh(false)
		if got := m.Mask("first-1111"); got != "[masked:A_KEY]" {
			t.Fatal(got)
		}
		time.Sleep(fullSearchDelay)
		synctest.Wait()
		if got := m.Mask("second-2222"); got != "[masked:B_KEY]" {
			t.Fatal(got)
		}
	})
}

func TestRestoreRefusesQuotesThatChangeAValue(t *testing.T) {
	const file = "PASSWORD='a #$b-1234'\n"
	if _, err := maskerFor(file).Restore(file, "PASSWORD=[masked:PASSWORD]\n"); err == nil {
		t.Fatal("the quotes were dropped")
	}
}

func checkRoundTrip(t interface{ Fatalf(string, ...any) }, m *Masker, text string) {
	masked := m.Mask(text)
	if restored, err := m.Restore(text, masked); err != nil || restored != text {
		t.Fatalf("%q came back as %q: %v", text, restored, err)
	}
	if strings.Count(masked, "\n") != strings.Count(text, "\n") {
		t.Fatalf("%q has other lines than %q", masked, text)
	}
}

func TestMaskingIsRepeatableAndReversible(t *testing.T) {
	m := maskerFor("API_KEY=abab1abab\nMY_SECRET_1=SECRET_1\nPIN=12\nTOKEN=b1ababXYZ")
	pieces := rapid.SampledFrom([]string{"abab1", "abab", "XYZ", "SECRET_1", "PIN=", "12", "[masked:PIN]", "[masked:", "\n", " "})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		checkRoundTrip(t, m, text)
		masked := m.Mask(text)
		if m.Mask(masked) != masked || strings.Contains(masked, "abab1abab") {
			t.Fatalf("masked as %q, then as %q", masked, m.Mask(masked))
		}
		cut := m.Settled(text[:rapid.IntRange(0, len(text)).Draw(t, "arrived")])
		if inPieces := m.Mask(text[:cut]) + m.Mask(text[cut:]); inPieces != masked {
			t.Fatalf("masked as %q, but in pieces as %q", masked, inPieces)
		}
	})
}

func FuzzEnvFile(f *testing.F) {
	f.Add("export A_KEY=\"x\\\"y\n12345678\" # c\nU=a://u:p@h/x?token=1\n")
	f.Fuzz(func(t *testing.T, text string) { checkRoundTrip(t, maskerFor(text), text) })
}

func BenchmarkMask(b *testing.B) {
	m := maskerFor("A_KEY=sk-4eC39HqLyjWDarjtT1zdp7dc\nB_KEY=tok_9f86d081884c7d65\nPIN=1234\nDB=pg://app:hunter2@db")
	text := strings.Repeat("ok  \tfreegent/workspace/tools\t0.412s, some tests skipped\n", 600)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		m.Mask(text[:m.Settled(text)])
	}
}
