package push

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"

	pem "github.com/golang-jwt/jwt/v4"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/jwt"
	"golang.org/x/sync/singleflight"
)

const signInName = "Google's sign-in"

// serviceAccount gets OAuth tokens from one key file, and never looks for ambient credentials.
type serviceAccount struct {
	project string
	tokens  oauth2.TokenSource
	fetch   singleflight.Group
}

func readServiceAccount(path string, client *http.Client) (*serviceAccount, error) {
	var file struct {
		Project  string `json:"project_id"`
		Email    string `json:"client_email"`
		Key      string `json:"private_key"`
		KeyID    string `json:"private_key_id"`
		TokenURL string `json:"token_uri"`
	}
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &file)
	}
	if err == nil && (file.Project == "" || file.Email == "" || file.Key == "") {
		err = errors.New("it lacks project_id, client_email or private_key (google-services.json is for the app)")
	}
	if err == nil {
		_, err = pem.ParseRSAPrivateKeyFromPEM([]byte(file.Key))
	}
	if err != nil {
		return nil, fmt.Errorf("--fcm-credentials must name the JSON key of a Firebase service account: %w", err)
	}
	config := jwt.Config{
		Email: file.Email, PrivateKey: []byte(file.Key), PrivateKeyID: file.KeyID,
		TokenURL: cmp.Or(file.TokenURL, "https://oauth2.googleapis.com/token"),
		Scopes:   []string{"https://www.googleapis.com/auth/firebase.messaging"},
	}
	tokens := config.TokenSource(context.WithValue(context.Background(), oauth2.HTTPClient, client))
	return &serviceAccount{project: file.Project, tokens: tokens}, nil
}

// bearer returns a valid access token. The source ignores contexts and serves callers one after
// the other, so they share one fetch, and each stops waiting when its own context ends.
func (a *serviceAccount) bearer(ctx context.Context) (string, *fault) {
	var result singleflight.Result
	select {
	case result = <-a.fetch.DoChan("", func() (any, error) { return a.tokens.Token() }):
	case <-ctx.Done():
		result.Err = ctx.Err()
	}
	if token, ok := result.Val.(*oauth2.Token); ok && result.Err == nil {
		return token.AccessToken, nil
	}
	refused, ok := errors.AsType[*oauth2.RetrieveError](result.Err)
	if !ok {
		return "", unreachable(signInName, result.Err)
	}
	f := refusal(signInName, refused.Response.StatusCode, string(refused.Body))
	if !f.temporary() {
		f = f.as(ErrOperator, "check that the key in --fcm-credentials still exists, and the relay's clock")
	}
	return "", f
}
