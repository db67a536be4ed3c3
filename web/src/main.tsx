import { render } from "preact";

render(<h1>voxcast</h1>, document.body);
