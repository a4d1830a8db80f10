import { type ComponentProps, type ReactNode, useRef, useState } from 'react';

interface TextInputProps extends Omit<ComponentProps<'input'>, 'value'> {
  readonly value: string;
  /** Called on Enter or blur with the trimmed text, if it differs from `value`. Escape reverts the text. */
  onCommit(text: string): void;
  /** Called when editing ends. */
  onDone?(cause: 'key' | 'blur'): void;
}

export function TextInput({ value, onCommit, onDone, ...rest }: TextInputProps): ReactNode {
  const [text, setText] = useState<string>();
  // `onDone` may move the focus, and the resulting blur precedes the next render.
  const uncommittedText = useRef<string | undefined>(undefined);
  const changeText = (nextText: string | undefined): void => {
    uncommittedText.current = nextText;
    setText(nextText);
  };
  const finishEditing = (cause: 'key' | 'blur'): void => {
    const trimmedText = uncommittedText.current?.trim() ?? value;
    changeText(undefined);
    if (trimmedText !== value) onCommit(trimmedText);
    onDone?.(cause);
  };
  return (
    <input
      {...rest}
      value={text ?? value}
      onChange={({ target }) => changeText(target.value)}
      onBlur={() => finishEditing('blur')}
      onKeyDown={(event) => {
        if (event.nativeEvent.isComposing || !['Enter', 'Escape'].includes(event.key)) return;
        event.preventDefault();
        if (event.key === 'Escape') changeText(undefined);
        finishEditing('key');
      }}
    />
  );
}
