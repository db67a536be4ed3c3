import { useEffect, useRef } from "preact/hooks";
import type { JsonObject } from "../../protocol/json";
import type { Thumbnails } from "../../state/thumbnails";
import { Icon } from "./icon";

/** A thumbnail is fetched only while it is `wanted` and on the screen. */
export function Thumbnail(props: {
  thumbnails: Thumbnails;
  volume: string;
  view: JsonObject;
  wanted: boolean;
}) {
  const frame = useRef<HTMLSpanElement>(null);
  const { result, watch } = props.thumbnails.of(props.volume, props.view);
  useEffect(() => {
    let unwatch: (() => void) | undefined;
    const observer = new IntersectionObserver((entries) => {
      unwatch?.();
      unwatch = entries.at(-1)?.isIntersecting ? watch() : undefined;
    });
    if (props.wanted && frame.current) observer.observe(frame.current);
    return () => {
      observer.disconnect();
      unwatch?.();
    };
  }, [result, props.wanted]);
  const thumbnail = result.value;
  return (
    <span class="thumbnail" ref={frame}>
      {typeof thumbnail === "object" ? (
        <img src={thumbnail.url} alt="" />
      ) : (
        <Icon name={thumbnail === "failed" ? "warning" : "cube"} />
      )}
    </span>
  );
}
