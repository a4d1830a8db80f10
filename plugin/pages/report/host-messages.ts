/** The requests of a report to an editor that embeds it. */
import type { ReportMessage } from '../../../core/compare/report.ts';
import { createElement } from './element.ts';

export function postToHost(message: ReportMessage): void {
  parent.postMessage(message, '*');
}

/** The button is hidden in a report that is opened on its own. */
export function createHostButton(label: string, message: ReportMessage): HTMLElement {
  return createElement('button', { hidden: parent === window, onclick: () => postToHost(message) }, label);
}
