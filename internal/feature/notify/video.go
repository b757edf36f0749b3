package notify

import (
	"context"
	"fmt"

	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/account"
	"plaza/internal/feature/notify/internal/store"
	"plaza/internal/infra/db"
)

// VideoFailed is the kind for a post that was to go out when its video was ready. It has no switch.
const VideoFailed = "video_failed"

// videosSettled tells the authors of waiting posts whose video has failed. The notification
// takes the video's id, so it is made once.
func (s *Service) videosSettled(ctx context.Context, events []event.VideoReady) error {
	videos := idsOf(events, func(e event.VideoReady) id.ID { return e.Media })
	return s.db.Write(ctx, func(tx *db.Tx) error {
		told, err := store.New(tx).TellOfFailedVideos(ctx, store.TellOfFailedVideosParams{IDs: videos, Now: tx.Now()})
		if err != nil {
			return fmt.Errorf("tell of failed videos: %w", err)
		}
		for _, n := range told {
			hintMade(s, tx, []made{{ID: n.ID, RecipientID: n.RecipientID}})
			err := s.accounts.Mail(ctx, tx, n.RecipientID, account.Notice{
				Subject: account.Words{"Your video was not published", "你的视频没有发布"},
				Lines:   []account.Words{{"It could not be processed. Your post is kept.", "视频无法处理，你写的内容已保留。"}},
				Button:  account.Words{"See why", "查看原因"}, Path: site.Post(n.PostID),
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}
