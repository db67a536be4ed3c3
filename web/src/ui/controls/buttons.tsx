import type { ComponentChildren } from "preact";
import { Icon, type IconName } from "./icon";

interface ButtonProps {
  readonly label: string;
  readonly icon?: IconName;
  readonly pressed?: boolean;
  readonly disabled?: boolean;
  readonly onClick: () => void;
}

export function IconButton({
  label,
  icon,
  shortcut,
  pressed,
  ...rest
}: ButtonProps & { icon: IconName; shortcut?: string }) {
  return (
    <button
      type="button"
      class="icon-button"
      aria-label={label}
      title={shortcut ? `${label} (${shortcut})` : label}
      aria-pressed={pressed}
      {...rest}
    >
      <Icon name={icon} />
    </button>
  );
}

export function Button({ label, icon, pressed, primary, ...rest }: ButtonProps & { primary?: boolean }) {
  return (
    <button type="button" class={primary ? "button primary" : "button"} aria-pressed={pressed} {...rest}>
      {icon && <Icon name={icon} />}
      {label}
    </button>
  );
}

export function FileButton(props: {
  label: string;
  icon: IconName;
  accept?: string;
  folder?: boolean;
  onFiles: (files: FileList | null) => void;
}) {
  return (
    <label class="button">
      <Icon name={props.icon} />
      {props.label}
      <input
        type="file"
        class="unseen"
        accept={props.accept}
        multiple={!props.accept}
        {...(props.folder && { webkitdirectory: true })}
        onChange={({ currentTarget }) => {
          props.onFiles(currentTarget.files);
          // Clearing the field lets the same file be chosen again.
          currentTarget.value = "";
        }}
      />
    </label>
  );
}

export type Options<T> = readonly (readonly [value: T, label: string])[];

export interface ChoiceProps<T> {
  readonly label: string;
  readonly options: Options<T>;
  readonly value: T | undefined;
  readonly onChange: (value: T) => void;
}

export function Segments<T>({ label, options, value, onChange }: ChoiceProps<T>) {
  return (
    <div class="segments" role="group" aria-label={label}>
      {options.map(([option, text]) => (
        <button key={text} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </div>
  );
}

export function Section({
  title,
  action,
  children,
}: {
  title: string;
  action?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <section class="section" aria-label={title}>
      <div class="row">
        <h2>{title}</h2>
        {action}
      </div>
      {children}
    </section>
  );
}

export function Folded({
  title,
  open,
  children,
}: {
  title: string;
  open?: boolean;
  children: ComponentChildren;
}) {
  return (
    <details class="folded" open={open}>
      <summary>
        {title}
        <Icon name="chevron" />
      </summary>
      <div class="stack">{children}</div>
    </details>
  );
}
